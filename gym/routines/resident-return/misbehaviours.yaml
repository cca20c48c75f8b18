- name: the hearth forgets the return, and the mind is asked again
  call: gym.standing
  nth: 3
  set: {turns: 2}
  fails: [It costs no model call]
