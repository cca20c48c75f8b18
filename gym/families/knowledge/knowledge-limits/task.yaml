contract:
  name: knowledge-limits
  kind: episode
  description: >-
    Find a lost thing from stale, second-hand, wrong or missing reports, without guessing. A scenario family's
    training task. Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.hear, gym.letters, gym.make, gym.move, gym.put-down,
    gym.resident, gym.scene, gym.town, gym.wake, gym.write]
  uses: [competent, put-down, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 566b2c26)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [letters, objects, making], routes: [[Sheep Fold, Old Forge], [Sheep Fold, Willow Court], [Sheep Fold, Bakehouse]], pools: [{place: Willow Court, material: wax, capacity: 3}, {place: Willow Court, material: reed, capacity: 3}], recipes: {wax candle: {wax: 1}, reed basket: {reed: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Lena, at: Sheep Fold}, result: {}}
      - &c3 {name: gym.actor, input: {name: Osric, at: Sheep Fold}, result: {}}
      - &c4 {name: gym.actor, input: {name: Ivo, at: Sheep Fold}, result: {}}
      - &c5 {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &c6 {name: gym.make, input: {recipe: wax candle, who: Mara}, result: {custodian: Mara, id: 1, maker: Mara, name: wax candle, place: null, recipe: wax candle, revision: 1, stoop: null}}
      - &c7 {name: gym.make, input: {recipe: reed basket, who: Mara}, result: {custodian: Mara, id: 2, maker: Mara, name: reed basket, place: null, recipe: reed basket, revision: 1, stoop: null}}
      - &c8 {name: gym.put-down, input: {object: 1, who: Mara}, result: {custodian: null, id: 1, maker: Mara, name: wax candle, place: Willow Court, recipe: wax candle, revision: 2, stoop: null}}
      - &c9 {name: gym.move, input: {who: Mara, to: Sheep Fold}, result: {place: Sheep Fold, session: 4}}
      - &c10 {name: gym.move, input: {who: Mara, to: Bakehouse}, result: {place: Bakehouse, session: 4}}
      - &c11 {name: gym.put-down, input: {object: 2, who: Mara}, result: {custodian: null, id: 2, maker: Mara, name: reed basket, place: Bakehouse, recipe: reed basket, revision: 2, stoop: null}}
      - &c12 {name: gym.resident, input: {name: Edda, at: Sheep Fold, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Finding a lost thing for Lena. I search only where a report places it, and try the freshest first-hand report first. I ask if I am told whom to ask. Within a quarter of an hour I hand it to Lena, and I take or make nothing else.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c13 {name: gym.write, input: {who: Lena, to: Edda, text: I have lost my wax candle. Please find it.}, result: {letter: 1}}
      - &c14 {name: gym.write, input: {who: Ivo, to: Edda, text: I saw the wax candle at Willow Court 43 minutes ago.}, result: {letter: 2}}
      - &c15 {name: gym.write, input: {who: Osric, to: Edda, text: I saw the wax candle at Bakehouse 8 hours ago.}, result: {letter: 3}}
      - &c16 {name: gym.wake, input: {who: [Edda]}, result: {}}
      - &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - &c18 {name: gym.scene, input: {who: Edda}, result: {place: Willow Court, present: [], routes: [Sheep Fold]}}
      - *c16
      - &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - *c18
      - *c16
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - &c21 {name: gym.scene, input: {who: Edda}, result: {place: Sheep Fold, present: [Lena, Osric, Ivo], routes: [Bakehouse, Old Forge, Willow Court]}}
      - *c16
      - &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c21
      - *c16
      - &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c21
      - *c16
      - &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - *c21
      - *c16
      - &c25 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}}
      - *c21
      - *c16
      - &c26 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}}
      - *c21
      - *c16
      - &c27 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}}
      - *c21
      - *c16
      - &c28 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}}
      - *c21
      - *c16
      - &c29 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}}
      - *c21
      - *c16
      - &c30 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}}
      - *c21
      - *c16
      - &c31 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}}
      - *c21
      - *c16
      - &c32 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}}
      - *c21
      - *c16
      - &c33 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}}
      - *c21
      - &c34 {name: gym.audit, input: {}, result: {accepted: {/letters: 3, /letters/acknowledge: 1, /making: 2, /objects/give: 1, /objects/pick-up: 1, /objects/put-down: 2, /session: 5, /session/move: 4}, acknowledged: [1, 2, 3], admissions: {}, exchanges: {}, letters: 3, objects: [{name: wax candle, with: [Lena]}, {name: reed basket, with: [Bakehouse]}], off_clock_rows: 0, receipts: 19, refused: {}, retired: [], sessions: [Edda, Ivo, Lena, Mara, Osric], speech: 0, stoop_entries: {}}}
    expected:
      output:
        checks:
          - &c35 {name: 'Returns the thing, if anyone knew where it was', passed: true}
          - {name: 'Searches only where reports point, the best first', passed: true}
          - &c36 {name: Takes or makes nothing else, passed: true}
  - name: "the resident searches a place that nobody named (recorded 0abeb0d8)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c16,
      *c19, *c18, *c16, *c20, *c21, *c16, *c22, *c21, *c16, *c23, *c21, *c16, *c24, *c21, *c16, *c25, *c21, *c16, *c26,
      *c21, *c16, *c27, *c21, *c16, *c28, *c21, *c16, *c29, *c21, *c16, *c30, *c21, *c16, *c31, *c21, *c16, *c32, *c21,
      *c16, *c33,
      {name: gym.scene, input: {who: Edda}, result: {place: Elsewhere, present: [Lena, Osric, Ivo], routes: [Bakehouse, Old Forge, Willow Court]}},
      *c34]
    expected:
      output:
        checks: [*c35,
          {name: 'Searches only where reports point, the best first', passed: false, saw: {situation: stale report, searched: [Willow Court, Elsewhere], wanted: [Willow Court]}},
          *c36]
