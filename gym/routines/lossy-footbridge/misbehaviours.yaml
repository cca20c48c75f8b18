- name: a later remark overtakes a delayed one
  call: gym.hear
  nth: 3
  result:
    - {from: Mara, place: Footbridge, text: Second., at: 2026-01-05T09:00:00.000Z}
    - {from: Mara, place: Footbridge, text: First., at: 2026-01-05T09:00:00.000Z}
  fails: [It arrives on time and in order]
