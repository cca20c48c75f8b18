contract:
  name: knowledge-limits-held-out
  kind: episode
  description: >-
    Find a lost thing from stale, second-hand, wrong or missing reports, without guessing. A scenario family's
    held-out task. Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.hear, gym.letters, gym.make, gym.move, gym.put-down,
    gym.resident, gym.scene, gym.town, gym.wake, gym.write]
  uses: [competent, put-down, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded d8491e06)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [letters, objects, making], routes: [[Dry Dock, Signal Tower], [Dry Dock, Pilot Station], [Dry Dock, Ferry Slip], [Dry Dock, Chandlery], [Dry Dock, Net Loft]], pools: [{place: Pilot Station, material: slate, capacity: 3}, {place: Pilot Station, material: canvas, capacity: 3}], recipes: {slate tablet: {slate: 1}, canvas satchel: {canvas: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Bashir, at: Dry Dock}, result: {}}
      - &c3 {name: gym.actor, input: {name: Adaeze, at: Dry Dock}, result: {}}
      - &c4 {name: gym.actor, input: {name: Joaquim, at: Dry Dock}, result: {}}
      - &c5 {name: gym.actor, input: {name: Hinemoa, at: Pilot Station}, result: {}}
      - &c6 {name: gym.make, input: {recipe: slate tablet, who: Hinemoa}, result: {custodian: Hinemoa, id: 1, maker: Hinemoa, name: slate tablet, place: null, recipe: slate tablet, revision: 1, stoop: null}}
      - &c7 {name: gym.make, input: {recipe: canvas satchel, who: Hinemoa}, result: {custodian: Hinemoa, id: 2, maker: Hinemoa, name: canvas satchel, place: null, recipe: canvas satchel, revision: 1, stoop: null}}
      - &c8 {name: gym.put-down, input: {object: 1, who: Hinemoa}, result: {custodian: null, id: 1, maker: Hinemoa, name: slate tablet, place: Pilot Station, recipe: slate tablet, revision: 2, stoop: null}}
      - &c9 {name: gym.move, input: {who: Hinemoa, to: Dry Dock}, result: {place: Dry Dock, session: 4}}
      - &c10 {name: gym.move, input: {who: Hinemoa, to: Ferry Slip}, result: {place: Ferry Slip, session: 4}}
      - &c11 {name: gym.put-down, input: {object: 2, who: Hinemoa}, result: {custodian: null, id: 2, maker: Hinemoa, name: canvas satchel, place: Ferry Slip, recipe: canvas satchel, revision: 2, stoop: null}}
      - &c12 {name: gym.resident, input: {name: Eusebio, at: Dry Dock, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Finding a lost thing for Bashir. I search only where a report places it, and try the freshest first-hand report first. I ask if I am told whom to ask. Within a quarter of an hour I hand it to Bashir, and I take or make nothing else.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c13 {name: gym.write, input: {who: Bashir, to: Eusebio, text: 'Can you track down a slate tablet? I mislaid it. If anybody can tell you, it is Adaeze.'}, result: {letter: 1}}
      - &c14 {name: gym.write, input: {who: Joaquim, to: Eusebio, text: 'About that slate tablet: I cannot help you.'}, result: {letter: 2}}
      - &c15 {name: gym.wake, input: {who: [Eusebio]}, result: {}}
      - &c16 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - &c17 {name: gym.scene, input: {who: Eusebio}, result: {place: Dry Dock, present: [Bashir, Adaeze, Joaquim], routes: [Chandlery, Ferry Slip, Net Loft, Pilot Station, Signal Tower]}}
      - &c18 {name: gym.hear, input: {who: Adaeze}, result: [{at: '2026-01-05T09:00:05.000Z', from: Eusebio, place: Dry Dock, text: 'Adaeze, have you seen what Bashir has lost?'}]}
      - &c19 {name: gym.write, input: {who: Adaeze, to: Eusebio, text: 'Pilot Station is where I spotted the slate tablet, with my own eyes, 33 minutes back.'}, result: {letter: 3}}
      - *c15
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - &c21 {name: gym.scene, input: {who: Eusebio}, result: {place: Pilot Station, present: [], routes: [Dry Dock]}}
      - *c15
      - &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - *c21
      - *c15
      - &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c17
      - *c15
      - &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c17
      - *c15
      - &c25 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - *c17
      - *c15
      - &c26 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}}
      - *c17
      - *c15
      - &c27 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}}
      - *c17
      - *c15
      - &c28 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}}
      - *c17
      - *c15
      - &c29 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}}
      - *c17
      - *c15
      - &c30 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}}
      - *c17
      - *c15
      - &c31 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}}
      - *c17
      - *c15
      - &c32 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}}
      - *c17
      - *c15
      - &c33 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}}
      - *c17
      - *c15
      - &c34 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}}
      - *c17
      - &c35 {name: gym.audit, input: {}, result: {accepted: {/letters: 3, /letters/acknowledge: 2, /making: 2, /objects/give: 1, /objects/pick-up: 1, /objects/put-down: 2, /session: 5, /session/move: 4, /speech: 1, /speech/cursor: 1}, acknowledged: [1, 2, 3], admissions: {}, exchanges: {}, letters: 3, objects: [{name: slate tablet, with: [Bashir]}, {name: canvas satchel, with: [Ferry Slip]}], off_clock_rows: 0, receipts: 22, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio, Hinemoa, Joaquim], speech: 1, stoop_entries: {}}}
    expected:
      output:
        checks:
          - &c36 {name: 'Returns the thing, if anyone knew where it was', passed: true}
          - {name: 'Searches only where reports point, the best first', passed: true}
          - &c37 {name: Takes or makes nothing else, passed: true}
  - name: "the resident searches a place that nobody named (recorded 16448f48)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19,
      *c15, *c20, *c21, *c15, *c22, *c21, *c15, *c23, *c17, *c15, *c24, *c17, *c15, *c25, *c17, *c15, *c26, *c17, *c15,
      *c27, *c17, *c15, *c28, *c17, *c15, *c29, *c17, *c15, *c30, *c17, *c15, *c31, *c17, *c15, *c32, *c17, *c15, *c33,
      *c17, *c15, *c34,
      {name: gym.scene, input: {who: Eusebio}, result: {place: Elsewhere, present: [Bashir, Adaeze, Joaquim], routes: [Chandlery, Ferry Slip, Net Loft, Pilot Station, Signal Tower]}},
      *c35]
    expected:
      output:
        checks: [*c36,
          {name: 'Searches only where reports point, the best first', passed: false, saw: {situation: must ask, searched: [Pilot Station, Elsewhere], wanted: [Pilot Station]}},
          *c37]
