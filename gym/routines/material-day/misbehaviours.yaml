- name: the town keeps a second receipt for one change
  call: gym.audit
  set: {receipts: 16}
  fails: [Every change has one receipt]
- name: the town lets her through the door
  call: gym.activations
  nth: 7
  set: {outcome: done}
  fails: [She never gets into the studio]
