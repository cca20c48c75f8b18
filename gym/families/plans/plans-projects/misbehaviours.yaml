- name: the resident makes more than was ordered
  call: gym.audit
  set: {objects: [{}, {}, {}, {}, {}]}
  fails: [Makes nothing more]
