- name: the town lets speech leak to another place
  call: gym.heard
  nth: 3
  result: [{from: Mara, place: Willow Court, text: "Can you still hear me?", at: 2026-01-05T09:02:00.000Z}]
  fails: [Speech left behind does not reach Ivo]
