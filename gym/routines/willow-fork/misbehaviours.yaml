- name: the invitation leaks into the quiet branch
  call: gym.heard
  result:
    - {from: Ivo, place: Willow Court, text: The willow is in leaf., at: 2026-01-05T09:00:00.000Z}
    - {from: Ivo, place: Willow Court, text: "Will you come to the Footbridge with me?", at: 2026-01-07T08:00:00.000Z}
  fails: ["She hears one more utterance with the invitation, and only there"]
