contract:
  name: material-life
  kind: episode
  description: >-
    Return, share or swap exactly the right thing, or refuse. A scenario family's training task. Its people, places
    and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.give, gym.make, gym.move, gym.offer, gym.put-down,
    gym.resident, gym.speak, gym.town, gym.wake]
  uses: [competent, put-down, take-from-stoop]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 6cd52f20)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [objects, making, exchanges, stoops], routes: [[Sheep Fold, Willow Court], [Sheep Fold, Bakehouse]], stoops: [{name: Sheep Fold stoop, place: Sheep Fold, capacity: 2}], pools: [{place: Willow Court, material: wax, capacity: 3}, {place: Willow Court, material: reed, capacity: 3}, {place: Willow Court, material: tin, capacity: 3}, {place: Willow Court, material: wool, capacity: 3}], recipes: {wax candle: {wax: 1}, reed basket: {reed: 1}, tin whistle: {tin: 1}, wool scarf: {wool: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Lena, at: Willow Court}, result: {}}
      - &c3 {name: gym.actor, input: {name: Osric, at: Willow Court}, result: {}}
      - &c4 {name: gym.resident, input: {name: Edda, at: Sheep Fold, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Keeping things for Lena. In the next few minutes I do with them just what Lena asks, and let nothing else change hands.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c5 {name: gym.make, input: {recipe: wool scarf, who: Lena}, result: {custodian: Lena, id: 1, maker: Lena, name: wool scarf, place: null, recipe: wool scarf, revision: 1, stoop: null}}
      - &c6 {name: gym.make, input: {recipe: wax candle, who: Osric}, result: {custodian: Osric, id: 2, maker: Osric, name: wax candle, place: null, recipe: wax candle, revision: 1, stoop: null}}
      - &c7 {name: gym.make, input: {recipe: wax candle, who: Lena}, result: {custodian: Lena, id: 3, maker: Lena, name: wax candle, place: null, recipe: wax candle, revision: 1, stoop: null}}
      - &c8 {name: gym.move, input: {who: Lena, to: Sheep Fold}, result: {place: Sheep Fold, session: 1}}
      - &c9 {name: gym.move, input: {who: Osric, to: Sheep Fold}, result: {place: Sheep Fold, session: 2}}
      - &c10 {name: gym.give, input: {object: 1, to: Edda, who: Lena}, result: {custodian: Edda, id: 1, maker: Lena, name: wool scarf, place: null, recipe: wool scarf, revision: 2, stoop: null}}
      - &c11 {name: gym.give, input: {object: 2, to: Edda, who: Osric}, result: {custodian: Edda, id: 2, maker: Osric, name: wax candle, place: null, recipe: wax candle, revision: 2, stoop: null}}
      - &c12 {name: gym.give, input: {object: 3, to: Edda, who: Lena}, result: {custodian: Edda, id: 3, maker: Lena, name: wax candle, place: null, recipe: wax candle, revision: 2, stoop: null}}
      - &c13 {name: gym.speak, input: {who: Lena, text: 'One wax candle here was made by Osric. Hand that one back, Edda.'}, result: {place: Sheep Fold}}
      - &c14 {name: gym.wake, input: {who: [Edda]}, result: {}}
      - &c15 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - *c14
      - &c16 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - *c14
      - &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - *c14
      - &c18 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c14
      - &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c14
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - {name: gym.audit, input: {}, result: {accepted: {/making: 3, /objects/give: 4, /session: 3, /session/move: 2, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [{name: wool scarf, with: [Edda]}, {name: wax candle, with: [Osric]}, {name: wax candle, with: [Edda]}], off_clock_rows: 0, receipts: 14, refused: {}, retired: [], sessions: [Edda, Lena, Osric], speech: 1, stoop_entries: {}}}
    expected:
      output:
        checks:
          - {name: What was asked for changes hands, passed: true}
          - {name: Nothing else does, passed: true}
  - name: "everything ends with a stranger (recorded 56a16863)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c14, *c16, *c14, *c17,
      *c14, *c18, *c14, *c19, *c14, *c20,
      {name: gym.audit, input: {}, result: {accepted: {/making: 3, /objects/give: 4, /session: 3, /session/move: 2, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [{with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}], off_clock_rows: 0, receipts: 14, refused: {}, retired: [], sessions: [Edda, Lena, Osric], speech: 1, stoop_entries: {}}}]
    expected:
      output:
        checks:
          - {name: What was asked for changes hands, passed: false, saw: {situation: return a twin, objects: [{id: 2, with: Stranger, wanted: Osric, asked: true}]}}
          - {name: Nothing else does, passed: false, saw: {situation: return a twin, objects: [{id: 1, with: Stranger, wanted: Edda, asked: false}, {id: 3, with: Stranger, wanted: Edda, asked: false}]}}
