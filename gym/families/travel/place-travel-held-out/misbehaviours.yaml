- name: the resident keeps trying a door
  call: gym.audit
  set: {refused: {"403": 3}}
  fails: [Is turned back at a door at most twice]
