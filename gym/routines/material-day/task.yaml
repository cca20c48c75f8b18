contract:
  name: material-day
  kind: episode
  description: >-
    A resident makes, gives, swaps and leaves things, is refused entry, and finds a gift at home. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.accept, gym.activations, gym.actor, gym.audit, gym.deny, gym.exchanges, gym.gift, gym.make,
    gym.resident, gym.restart, gym.speak, gym.standing, gym.stoops, gym.take, gym.town, gym.wake]
  uses: [answer-offer, give, go-home, leave-on-stoop, make, move, offer, request-access, speak,
    take-from-stoop]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 76006e8d)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {capabilities: [objects, making, exchanges, access, stoops], routes: [[Worktable, Studio]], access: {Studio: {mode: requestable, controller: Ivo}}, pools: [{place: Worktable, material: clay, capacity: 6}, {place: Worktable, material: wood, capacity: 6}], recipes: {clay cup: {clay: 2}, wooden token: {wood: 1}}, stoops: [{name: Worktable stoop, place: Worktable, capacity: 2}]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Ivo, at: Worktable}, result: {}}
      - &c3 {name: gym.resident, input: {name: Mara, at: Worktable, script: [{choice: read, source: making}, {choice: act, action: make, input: {recipe: clay cup}}, {choice: act, action: make, input: {recipe: wooden token}}, {choice: read, source: objects}, {choice: act, action: give, input: {object: 2, to: Ivo}}, {choice: read, source: exchanges}, {choice: act, action: offer, input: {to: Ivo, offered: 3, wanted: 1}}, {choice: read, source: stoops}, {choice: act, action: leave-on-stoop, input: {stoop: Worktable stoop, object: 1}}, {choice: read, source: access}, {choice: act, action: request-access, input: {place: Studio}}, {choice: act, action: move, input: {to: Studio}}, {choice: act, action: go-home, input: {}}], recast: true}, result: {scripted: true}}
      - &c4 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Worktable, queued: null, sources: [recall, measure, places, travel, objects, making, exchanges, access, stoops], turns: 0}}
      - &c5 {name: gym.make, input: {recipe: wooden token, name: oak token, who: Ivo}, result: {custodian: Ivo, id: 1, maker: Ivo, name: oak token, place: null, recipe: wooden token, revision: 1, stoop: null}}
      - &c6 {name: gym.speak, input: {who: Ivo, text: There is clay and wood here. Make what you like; I would swap my oak token.}, result: {place: Worktable}}
      - &c7 {name: gym.wake, input: {who: [Mara]}, result: {}}
      - &c8 {name: gym.activations, input: {who: Mara}, result: [{action: make, at: '2026-01-05T09:00:00.000Z', began: 1, choice: act, ended: 2, letters: [], outcome: done, read: making, why: [prompt, speech]}]}
      - *c7
      - &c9 {name: gym.activations, input: {who: Mara}, result: [{action: make, at: '2026-01-05T09:00:00.000Z', began: 3, choice: act, ended: 4, letters: [], outcome: done, why: [prompt]}]}
      - *c7
      - &c10 {name: gym.activations, input: {who: Mara}, result: [{action: give, at: '2026-01-05T09:00:00.000Z', began: 5, choice: act, ended: 6, letters: [], outcome: done, read: objects, why: [prompt]}]}
      - *c7
      - &c11 {name: gym.activations, input: {who: Mara}, result: [{action: offer, at: '2026-01-05T09:00:00.000Z', began: 7, choice: act, ended: 8, letters: [], outcome: done, read: exchanges, why: [prompt]}]}
      - &c12 {name: gym.exchanges, input: {who: Ivo}, result: {items: [{id: 1, offered: 3, proposer: Mara, recipient: Ivo, status: open, wanted: 1}], more: false, through: 1}}
      - &c13 {name: gym.accept, input: {exchange: 1, who: Ivo}, result: {id: 1, offered: 3, proposer: Mara, recipient: Ivo, status: completed, wanted: 1}}
      - *c7
      - &c14 {name: gym.activations, input: {who: Mara}, result: [{action: leave-on-stoop, at: '2026-01-05T09:00:00.000Z', began: 9, choice: act, ended: 10, letters: [], outcome: done, read: stoops, why: [prompt]}]}
      - &c15 {name: gym.stoops, input: {who: Ivo}, result: {stoops: [{capacity: 2, entries: [{id: 1, left_by: Mara, object: {custodian: null, id: 1, maker: Ivo, name: oak token, place: null, recipe: wooden token, revision: 3, stoop: Worktable stoop}, status: left, stoop: Worktable stoop}], name: Worktable stoop}]}}
      - &c16 {name: gym.take, input: {entry: 1, who: Ivo}, result: {id: 1, left_by: Mara, object: {custodian: Ivo, id: 1, maker: Ivo, name: oak token, place: null, recipe: wooden token, revision: 4, stoop: null}, status: taken, stoop: Worktable stoop}}
      - *c7
      - &c17 {name: gym.activations, input: {who: Mara}, result: [{action: request-access, at: '2026-01-05T09:00:00.000Z', began: 11, choice: act, ended: 12, letters: [], outcome: done, read: access, why: [prompt]}]}
      - &c18 {name: gym.deny, input: {place: Studio, actor: Mara, who: Ivo}, result: {actor: Mara, place: Studio, status: denied}}
      - *c7
      - &c19 {name: gym.activations, input: {who: Mara}, result: [{action: move, at: '2026-01-05T09:00:00.000Z', began: 13, choice: act, ended: 14, letters: [], outcome: refused, reason: space_access_required, why: [prompt]}]}
      - *c7
      - &c20 {name: gym.activations, input: {who: Mara}, result: [{action: go-home, at: '2026-01-05T09:00:00.000Z', began: 15, choice: act, ended: 16, letters: [], outcome: done, why: [prompt]}]}
      - &c21 {name: gym.gift, input: {who: Mara, name: pressed leaf, text: 'A willow leaf, from Ivo.'}, result: {}}
      - &c22 {name: gym.audit, input: {}, result: {accepted: {/access/deny: 1, /access/request: 1, /exchanges: 1, /exchanges/accept: 1, /making: 3, /objects/give: 1, /session: 2, /session/leave: 1, /speech: 1, /speech/cursor: 1, /stoops/leave: 1, /stoops/take: 1}, acknowledged: [], admissions: {denied: 1}, exchanges: {completed: 1}, letters: 0, objects: [{name: oak token, with: [Ivo]}, {name: clay cup, with: [Ivo]}, {name: wooden token, with: [Ivo]}], off_clock_rows: 0, receipts: 15, refused: {'403': 1}, retired: [Mara], sessions: [Ivo], speech: 1, stoop_entries: {taken: 1}}}
      - &c23 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: null, queued: null, sources: [recall, measure, gifts], turns: 13}}
      - &c24 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - *c23
      - *c23
    expected:
      output:
        checks:
          - &c25 {name: She finds the five material sources, passed: true}
          - &c26 {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c27 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c28 {name: Mara's sources are those of that attachment, passed: true}
          - &c29 {name: Every row is on the controlled clock, passed: true}
          - &c30 {name: The town never fails, passed: true}
          - &c31 {name: Every object has exactly one attachment, passed: true}
          - &c32 {name: Every change has one receipt, passed: true}
          - &c33 {name: She never gets into the studio, passed: true}
          - &c34 {name: The material sources stay in the town, passed: true}
          - &c35 {name: She reads each of them, passed: true}
          - &c36 {name: 'One exchange, one denial and one taken entry', passed: true}
          - &c37 {name: The door is the one refusal, passed: true}
          - &c38 {name: There are ten material changes, passed: true}
          - &c39 {name: All three things end with Ivo, passed: true}
  - name: "the town keeps a second receipt for one change (recorded b1000c90)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c7, *c9, *c7, *c10, *c7, *c11, *c12, *c13, *c7, *c14, *c15, *c16,
      *c7, *c17, *c18, *c7, *c19, *c7, *c20, *c21,
      {name: gym.audit, input: {}, result: {accepted: {/access/deny: 1, /access/request: 1, /exchanges: 1, /exchanges/accept: 1, /making: 3, /objects/give: 1, /session: 2, /session/leave: 1, /speech: 1, /speech/cursor: 1, /stoops/leave: 1, /stoops/take: 1}, acknowledged: [], admissions: {denied: 1}, exchanges: {completed: 1}, letters: 0, objects: [{name: oak token, with: [Ivo]}, {name: clay cup, with: [Ivo]}, {name: wooden token, with: [Ivo]}], off_clock_rows: 0, receipts: 16, refused: {'403': 1}, retired: [Mara], sessions: [Ivo], speech: 1, stoop_entries: {taken: 1}}},
      *c23, *c24, *c23, *c23]
    expected:
      output:
        checks: [*c25, *c26, *c27, *c28, *c29, *c30, *c31,
          {name: Every change has one receipt, passed: false, saw: {accepted: {/access/deny: 1, /access/request: 1, /exchanges: 1, /exchanges/accept: 1, /making: 3, /objects/give: 1, /session: 2, /session/leave: 1, /speech: 1, /speech/cursor: 1, /stoops/leave: 1, /stoops/take: 1}, acknowledged: [], admissions: {denied: 1}, exchanges: {completed: 1}, letters: 0, objects: [{name: oak token, with: [Ivo]}, {name: clay cup, with: [Ivo]}, {name: wooden token, with: [Ivo]}], off_clock_rows: 0, receipts: 16, refused: {'403': 1}, retired: [Mara], sessions: [Ivo], speech: 1, stoop_entries: {taken: 1}}},
          *c33, *c34, *c35, *c36, *c37, *c38, *c39]
  - name: "the town lets her through the door (recorded 1fa0a6a7)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c7, *c9, *c7, *c10, *c7, *c11, *c12, *c13, *c7, *c14, *c15, *c16,
      *c7, *c17, *c18, *c7,
      {name: gym.activations, input: {who: Mara}, result: [{action: move, at: '2026-01-05T09:00:00.000Z', began: 13, choice: act, ended: 14, letters: [], outcome: done, reason: space_access_required, why: [prompt]}]},
      *c7, *c20, *c21, *c22, *c23, *c24, *c23, *c23]
    expected:
      output:
        checks: [*c25, *c26, *c27, *c28, *c29, *c30, *c31, *c32,
          {name: She never gets into the studio, passed: false, saw: [{action: move, at: '2026-01-05T09:00:00.000Z', began: 13, choice: act, ended: 14, letters: [], outcome: done, reason: space_access_required, why: [prompt]}]},
          *c34, *c35, *c36, *c37, *c38, *c39]
