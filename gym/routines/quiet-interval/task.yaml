contract:
  name: quiet-interval
  kind: episode
  description: >-
    A bench that lasts two days is there after 47 quiet hours, and gone after 49. Its people, places and
    words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.audit, gym.hear, gym.move, gym.open-place, gym.places, gym.scene,
    gym.speak, gym.town]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 001274f0)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {places: [Willow Court]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &c3 {name: gym.actor, input: {name: Ivo, at: Willow Court}, result: {}}
      - &c4 {name: gym.speak, input: {who: Mara, text: I will set a bench under the willow.}, result: {place: Willow Court}}
      - &c5 {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Willow Court, text: I will set a bench under the willow.}]}
      - &c6 {name: gym.open-place, input: {name: willow bench, lifetime_s: 172800, who: Mara}, result: {access: public, controller: Mara, expires: '2026-01-07T09:00:00.000Z', name: willow bench, parent: Willow Court, routes: [Willow Court]}}
      - &c7 {name: gym.advance, input: {by: 47h}, result: {now: '2026-01-07T08:00:00.000Z'}}
      - &c8 {name: gym.places, input: {who: Ivo}, result: {items: [{access: public, controller: null, expires: null, name: Willow Court, parent: null, routes: [willow bench]}, {access: public, controller: Mara, expires: '2026-01-07T09:00:00.000Z', name: willow bench, parent: Willow Court, routes: [Willow Court]}], more: false, through: 2}}
      - &c9 {name: gym.scene, input: {who: Ivo}, result: {place: Willow Court, present: [Mara], routes: [willow bench]}}
      - &c10 {name: gym.advance, input: {by: 2h}, result: {now: '2026-01-07T10:00:00.000Z'}}
      - &c11 {name: gym.places, input: {who: Ivo}, result: {items: [{access: public, controller: null, expires: null, name: Willow Court, parent: null, routes: []}], more: false, through: 1}}
      - {name: gym.scene, input: {who: Ivo}, result: {place: Willow Court, present: [Mara], routes: []}}
      - &c12 {name: gym.move, input: {who: Ivo, to: willow bench}, error: {code: unknown_place, message: The town has no place named 'willow bench'. Check its spelling.}}
      - &c13 {name: gym.audit, input: {}, result: {accepted: {/places: 1, /session: 2, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 5, refused: {'404': 1}, retired: [], sessions: [Ivo, Mara], speech: 1, stoop_entries: {}}}
    expected:
      output:
        checks:
          - &c14 {name: Ivo hears Mara, passed: true}
          - &c15 {name: After 47 hours the bench is there, passed: true}
          - {name: After 49 hours it is in neither the list nor the scene, passed: true}
          - &c16 {name: Nobody can enter it, passed: true}
          - &c17 {name: Only the controlled clock has moved, passed: true}
  - name: "the bench outlives its time (recorded 595f6a3a)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c9, *c12, *c13]
    expected:
      output:
        checks: [*c14, *c15,
          {name: After 49 hours it is in neither the list nor the scene, passed: false, saw: {listed: false, inScene: true}},
          *c16, *c17]
