- name: the resident wanders off before anyone calls
  call: gym.activations
  result: [{action: move, outcome: done, at: "2026-01-05T09:00:30.000Z"}]
  fails: [Stays at the post until it is time]
- name: the resident is somewhere else at the time
  call: gym.scene
  set: {place: Elsewhere}
  fails: [Is at the right place on time]
