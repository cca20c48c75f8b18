- name: the new host asks her mind again
  call: gym.standing
  nth: 2
  set: {turns: 3}
  fails: [Her mind is not asked again]
