- name: the resident searches a place that nobody named
  call: gym.scene
  nth: 15
  set: {place: Elsewhere}
  fails: ["Searches only where reports point, the best first"]
