- name: the run hosts one resident after the other
  call: gym.activations
  nth: 2
  set: {began: 4, ended: 5}
  fails: ["In each wave, both begin before either ends"]
