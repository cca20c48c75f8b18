- name: the town forgets a letter that was only read
  call: gym.letters
  nth: 2
  result: []
  fails: [Reading does not use it up]
