# python -m engine serve town.yaml
format: 1
name: Willow Commons
capabilities: [letters, sub-places, objects, making, exchanges, stoops, access]
routes:
  - [Willow Court, Footbridge]
  - [Footbridge, Market Hall]
  - [Willow Court, Worktable]
  - [Worktable, Studio]
access:
  Studio: {mode: requestable, controller: Ivo}
pools:
  - {place: Worktable, material: clay, capacity: 12, refill: 2, every_s: 3600}
  - {place: Worktable, material: wood, capacity: 6, refill: 1, every_s: 3600}
recipes:
  clay cup: {clay: 2}
  wooden token: {wood: 1}
  lantern: {clay: 1, wood: 2}
stoops:
  - {name: Worktable stoop, place: Worktable, capacity: 3}
