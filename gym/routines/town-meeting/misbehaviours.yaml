- name: a held message is lost
  call: gym.arrived
  nth: 4
  result: []
  fails: ["Once it heals, both banks catch up in order"]
