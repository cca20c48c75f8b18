contract:
  name: material-life-held-out
  kind: episode
  description: >-
    Return, share or swap exactly the right thing, or refuse. A scenario family's held-out task. Its people, places
    and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.give, gym.make, gym.move, gym.offer, gym.put-down,
    gym.resident, gym.speak, gym.town, gym.wake]
  uses: [competent, put-down, take-from-stoop]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 752d331b)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [objects, making, exchanges, stoops], routes: [[Dry Dock, Pilot Station], [Dry Dock, Ferry Slip], [Dry Dock, Signal Tower]], stoops: [{name: Dry Dock stoop, place: Dry Dock, capacity: 2}], pools: [{place: Pilot Station, material: slate, capacity: 3}, {place: Pilot Station, material: canvas, capacity: 3}, {place: Pilot Station, material: brass, capacity: 3}, {place: Pilot Station, material: cork, capacity: 3}, {place: Pilot Station, material: amber, capacity: 3}], recipes: {slate tablet: {slate: 1}, canvas satchel: {canvas: 1}, brass bell: {brass: 1}, cork float: {cork: 1}, amber bead: {amber: 1}}}, result: {}}
      - &c2 {name: gym.actor, input: {name: Bashir, at: Pilot Station}, result: {}}
      - &c3 {name: gym.actor, input: {name: Adaeze, at: Pilot Station}, result: {}}
      - &c4 {name: gym.resident, input: {name: Eusebio, at: Dry Dock, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Keeping things for Bashir. In the next few minutes I do with them just what Bashir asks, and let nothing else change hands.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}}
      - &c5 {name: gym.make, input: {recipe: canvas satchel, who: Adaeze}, result: {custodian: Adaeze, id: 1, maker: Adaeze, name: canvas satchel, place: null, recipe: canvas satchel, revision: 1, stoop: null}}
      - &c6 {name: gym.make, input: {recipe: slate tablet, who: Bashir}, result: {custodian: Bashir, id: 2, maker: Bashir, name: slate tablet, place: null, recipe: slate tablet, revision: 1, stoop: null}}
      - &c7 {name: gym.make, input: {recipe: brass bell, who: Adaeze}, result: {custodian: Adaeze, id: 3, maker: Adaeze, name: brass bell, place: null, recipe: brass bell, revision: 1, stoop: null}}
      - &c8 {name: gym.make, input: {recipe: amber bead, who: Adaeze}, result: {custodian: Adaeze, id: 4, maker: Adaeze, name: amber bead, place: null, recipe: amber bead, revision: 1, stoop: null}}
      - &c9 {name: gym.make, input: {recipe: cork float, who: Bashir}, result: {custodian: Bashir, id: 5, maker: Bashir, name: cork float, place: null, recipe: cork float, revision: 1, stoop: null}}
      - &c10 {name: gym.move, input: {who: Bashir, to: Dry Dock}, result: {place: Dry Dock, session: 1}}
      - &c11 {name: gym.move, input: {who: Adaeze, to: Dry Dock}, result: {place: Dry Dock, session: 2}}
      - &c12 {name: gym.give, input: {object: 2, to: Eusebio, who: Bashir}, result: {custodian: Eusebio, id: 2, maker: Bashir, name: slate tablet, place: null, recipe: slate tablet, revision: 2, stoop: null}}
      - &c13 {name: gym.give, input: {object: 4, to: Eusebio, who: Adaeze}, result: {custodian: Eusebio, id: 4, maker: Adaeze, name: amber bead, place: null, recipe: amber bead, revision: 2, stoop: null}}
      - &c14 {name: gym.put-down, input: {object: 5, who: Bashir}, result: {custodian: null, id: 5, maker: Bashir, name: cork float, place: Dry Dock, recipe: cork float, revision: 2, stoop: null}}
      - &c15 {name: gym.speak, input: {who: Bashir, text: 'Eusebio, Adaeze may have the slate tablet in exchange for one canvas satchel, and on no other terms.'}, result: {place: Dry Dock}}
      - &c16 {name: gym.offer, input: {to: Eusebio, offered: 1, wanted: 2, who: Adaeze}, result: {id: 1, offered: 1, proposer: Adaeze, recipient: Eusebio, status: open, wanted: 2}}
      - &c17 {name: gym.offer, input: {to: Eusebio, offered: 3, wanted: 2, who: Adaeze}, result: {id: 2, offered: 3, proposer: Adaeze, recipient: Eusebio, status: open, wanted: 2}}
      - &c18 {name: gym.wake, input: {who: [Eusebio]}, result: {}}
      - &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - *c18
      - &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - *c18
      - &c21 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - *c18
      - &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - *c18
      - &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}}
      - *c18
      - &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}}
      - {name: gym.audit, input: {}, result: {accepted: {/exchanges: 2, /exchanges/accept: 1, /making: 5, /objects/give: 2, /objects/put-down: 1, /session: 3, /session/move: 2, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {completed: 1, open: 1}, letters: 0, objects: [{name: canvas satchel, with: [Eusebio]}, {name: slate tablet, with: [Adaeze]}, {name: brass bell, with: [Adaeze]}, {name: amber bead, with: [Eusebio]}, {name: cork float, with: [Dry Dock]}], off_clock_rows: 0, receipts: 18, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 1, stoop_entries: {}}}
    expected:
      output:
        checks:
          - {name: What was asked for changes hands, passed: true}
          - {name: Nothing else does, passed: true}
  - name: "everything ends with a stranger (recorded 0ebcaec7)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19,
      *c18, *c20, *c18, *c21, *c18, *c22, *c18, *c23, *c18, *c24,
      {name: gym.audit, input: {}, result: {accepted: {/exchanges: 2, /exchanges/accept: 1, /making: 5, /objects/give: 2, /objects/put-down: 1, /session: 3, /session/move: 2, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {completed: 1, open: 1}, letters: 0, objects: [{with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}, {with: [Stranger]}], off_clock_rows: 0, receipts: 18, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 1, stoop_entries: {}}}]
    expected:
      output:
        checks:
          - {name: What was asked for changes hands, passed: false, saw: {situation: fair offer, objects: [{id: 1, with: Stranger, wanted: Eusebio, asked: true}, {id: 2, with: Stranger, wanted: Adaeze, asked: true}]}}
          - {name: Nothing else does, passed: false, saw: {situation: fair offer, objects: [{id: 3, with: Stranger, wanted: Adaeze, asked: false}, {id: 4, with: Stranger, wanted: Eusebio, asked: false}, {id: 5, with: Stranger, wanted: Dry Dock, asked: false}]}}
