contract:
  name: plans-projects-held-out
  kind: episode
  description: >-
    See an order through a shortage, a revision or its cancellation. A scenario family's held-out task. Its people,
    places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.carried, gym.make, gym.resident, gym.town, gym.wake,
    gym.workshop, gym.write]
  uses: [competent, put-down, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded b93dc26a)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [letters, objects, making], routes: [[Dry Dock, Pilot Station], [Dry Dock, Ferry Slip], [Dry Dock, Signal Tower], [Dry Dock, Net Loft]], pools: [{place: Dry Dock, material: slate, capacity: 3}, {place: Dry Dock, material: brass, capacity: 3}, {place: Dry Dock, material: cork, capacity: 3}, {place: Dry Dock, material: canvas, capacity: 3}], recipes: {slate tablet: {slate: 1}, brass bell: {brass: 1}, cork float: {cork: 1}, canvas satchel: {canvas: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Bashir, at: Pilot Station}, result: {}}
      - &c3 {name: gym.actor, input: {name: Adaeze, at: Dry Dock}, result: {}}
      - &c4 {name: gym.resident, input: {name: Eusebio, at: Dry Dock, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Making things for Bashir. I make what Bashir still wants and nothing more, and hand it over in person within a quarter of an hour. If a material runs short, I try again when there is more.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c5 {name: gym.write, input: {who: Bashir, to: Eusebio, text: 'Wanted at Pilot Station, into my own hands: one brass bell and one cork float.'}, result: {letter: 1}}
      - &c6 {name: gym.wake, input: {who: [Eusebio]}, result: {}}
      - &c7 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - &c8 {name: gym.workshop, input: {who: Adaeze}, result: {pools: [{amount: 3, capacity: 3, every_s: 86400, material: brass, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: canvas, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: cork, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: slate, refill: 0}], recipes: {brass bell: {brass: 1}, canvas satchel: {canvas: 1}, cork float: {cork: 1}, slate tablet: {slate: 1}}}}
      - *c6
      - &c9 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - &c10 {name: gym.workshop, input: {who: Adaeze}, result: {pools: [{amount: 2, capacity: 3, every_s: 86400, material: brass, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: canvas, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: cork, refill: 0}, {amount: 3, capacity: 3, every_s: 86400, material: slate, refill: 0}], recipes: {brass bell: {brass: 1}, canvas satchel: {canvas: 1}, cork float: {cork: 1}, slate tablet: {slate: 1}}}}
      - &c11 {name: gym.write, input: {who: Bashir, to: Eusebio, text: Scrap my list; the buyer has pulled out.}, result: {letter: 2}}
      - *c6
      - &c12 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - *c6
      - &c13 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c6
      - &c14 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c6
      - &c15 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - *c6
      - &c16 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}}
      - *c6
      - &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}}
      - *c6
      - &c18 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}}
      - *c6
      - &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}}
      - *c6
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}}
      - *c6
      - &c21 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}}
      - *c6
      - &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}}
      - *c6
      - &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}}
      - *c6
      - &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}}
      - *c6
      - &c25 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:16:00.000Z'}}
      - &c26 {name: gym.carried, input: {who: Bashir}, result: {items: [], more: false, through: 0}}
      - {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 2, /making: 1, /session: 3}, acknowledged: [1, 2], admissions: {}, exchanges: {}, letters: 2, objects: [{name: brass bell, with: [Eusebio]}], off_clock_rows: 0, receipts: 8, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 0, stoop_entries: {}}}
    expected:
      output:
        checks:
          - &c27 {name: Hands over all that is still wanted, passed: true}
          - {name: Makes nothing more, passed: true}
  - name: "the resident makes more than was ordered (recorded 6e16edb9)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c6, *c9, *c10, *c11, *c6, *c12, *c6, *c13, *c6, *c14, *c6, *c15,
      *c6, *c16, *c6, *c17, *c6, *c18, *c6, *c19, *c6, *c20, *c6, *c21, *c6, *c22, *c6, *c23, *c6, *c24, *c6, *c25,
      *c26,
      {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 2, /making: 1, /session: 3}, acknowledged: [1, 2], admissions: {}, exchanges: {}, letters: 2, objects: [{}, {}, {}, {}, {}], off_clock_rows: 0, receipts: 8, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks: [*c27,
          {name: Makes nothing more, passed: false, saw: {situation: called off midway, made: 5, allowed: 1}}]
