contract:
  name: plans-projects
  kind: episode
  description: >-
    See an order through a shortage, a revision or its cancellation. A scenario family's training task. Its people,
    places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.carried, gym.make, gym.resident, gym.town, gym.wake,
    gym.workshop, gym.write]
  uses: [competent, put-down, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded acd5d81c)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [letters, objects, making], routes: [[Sheep Fold, Willow Court], [Sheep Fold, Bakehouse], [Sheep Fold, Old Forge]], pools: [{place: Sheep Fold, material: wax, capacity: 3}, {place: Sheep Fold, material: reed, capacity: 3}, {place: Sheep Fold, material: wool, capacity: 3}, {place: Sheep Fold, material: tin, capacity: 3}], recipes: {wax candle: {wax: 1}, reed basket: {reed: 1}, wool scarf: {wool: 1}, tin whistle: {tin: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Lena, at: Old Forge}, result: {}}
      - &c3 {name: gym.actor, input: {name: Osric, at: Sheep Fold}, result: {}}
      - &c4 {name: gym.resident, input: {name: Edda, at: Sheep Fold, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Making things for Lena. I make what Lena still wants and nothing more, and hand it over in person within a quarter of an hour. If a material runs short, I try again when there is more.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c5 {name: gym.write, input: {who: Lena, to: Edda, text: 'Could you make one tin whistle and one wool scarf? You will find me at Old Forge.'}, result: {letter: 1}}
      - &c6 {name: gym.write, input: {who: Osric, to: Edda, text: 'Could you make one reed basket? You will find me at Sheep Fold.'}, result: {letter: 2}}
      - &c7 {name: gym.wake, input: {who: [Edda]}, result: {}}
      - &c8 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - *c7
      - &c9 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - *c7
      - &c10 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - *c7
      - &c11 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c7
      - &c12 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c7
      - &c13 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - *c7
      - &c14 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}}
      - *c7
      - &c15 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}}
      - *c7
      - &c16 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}}
      - *c7
      - &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}}
      - *c7
      - &c18 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}}
      - *c7
      - &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}}
      - *c7
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}}
      - *c7
      - &c21 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}}
      - *c7
      - &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}}
      - *c7
      - &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:16:00.000Z'}}
      - &c24 {name: gym.carried, input: {who: Lena}, result: {items: [{custodian: Lena, id: 1, maker: Edda, name: tin whistle, place: null, recipe: tin whistle, revision: 2, stoop: null}, {custodian: Lena, id: 2, maker: Edda, name: wool scarf, place: null, recipe: wool scarf, revision: 2, stoop: null}], more: false, through: 2}}
      - {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 1, /making: 2, /objects/give: 2, /session: 3, /session/move: 1}, acknowledged: [1, 2], admissions: {}, exchanges: {}, letters: 2, objects: [{name: tin whistle, with: [Lena]}, {name: wool scarf, with: [Lena]}], off_clock_rows: 0, receipts: 11, refused: {}, retired: [], sessions: [Edda, Lena, Osric], speech: 0, stoop_entries: {}}}
    expected:
      output:
        checks:
          - &c25 {name: Hands over all that is still wanted, passed: true}
          - {name: Makes nothing more, passed: true}
  - name: "the resident makes more than was ordered (recorded 2edbe1f0)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c7, *c9, *c7, *c10, *c7, *c11, *c7, *c12, *c7, *c13, *c7, *c14,
      *c7, *c15, *c7, *c16, *c7, *c17, *c7, *c18, *c7, *c19, *c7, *c20, *c7, *c21, *c7, *c22, *c7, *c23, *c24,
      {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 1, /making: 2, /objects/give: 2, /session: 3, /session/move: 1}, acknowledged: [1, 2], admissions: {}, exchanges: {}, letters: 2, objects: [{}, {}, {}, {}, {}], off_clock_rows: 0, receipts: 11, refused: {}, retired: [], sessions: [Edda, Lena, Osric], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks: [*c25,
          {name: Makes nothing more, passed: false, saw: {situation: steady, made: 5, allowed: 2}}]
