contract:
  name: resident-model
  kind: episode
  description: >-
    A resident keeps a private appointment after two days, may read a source, and may go home. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.audit, gym.open-place, gym.resident, gym.restart,
    gym.scene, gym.standing, gym.town]
  uses: [go-home, move, speak, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded e82a2381)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Ivo, at: Willow Court}, result: {}}
      - &c3 {name: gym.resident, input: {name: Mara, at: Willow Court, plans: {choice: continue, activity: 'Sketch the willow, and then decide where to go.', return_in_s: 172800}, script: [{choice: read, source: places}, {choice: act, action: go-home, input: {}}], recast: true}, result: {scripted: true}}
      - &c4 {name: gym.open-place, input: {name: willow bench, lifetime_s: 86400, who: Ivo}, result: {access: public, controller: Ivo, expires: '2026-01-06T09:00:00.000Z', name: willow bench, parent: Willow Court, routes: [Willow Court]}}
      - &c5 {name: gym.standing, input: {who: Mara}, result: {appointment: '2026-01-07T09:00:00.000Z', place: Willow Court, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 0}}
      - &c6 {name: gym.advance, input: {by: 47h}, result: {now: '2026-01-07T08:00:00.000Z'}}
      - &c7 {name: gym.scene, input: {who: Mara}, result: {place: Willow Court, present: [Ivo], routes: [Footbridge]}}
      - &c8 {name: gym.scene, input: {who: Mara, direct: true}, result: {place: Willow Court, present: [Ivo], routes: [Footbridge]}}
      - &c9 {name: gym.advance, input: {by: 1h}, result: {now: '2026-01-07T09:00:00.000Z'}}
      - &c10 {name: gym.activations, input: {who: Mara}, result: [{action: go-home, at: '2026-01-07T09:00:00.000Z', began: 1, choice: act, ended: 2, letters: [], outcome: done, read: places, why: [return]}]}
      - {name: gym.audit, input: {}, result: {accepted: {/places: 1, /session: 2, /session/leave: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 4, refused: {}, retired: [Mara], sessions: [Ivo], speech: 0, stoop_entries: {}}}
      - &c11 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: null, queued: null, sources: [recall, measure, gifts], turns: 2}}
      - &c12 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - *c11
    expected:
      output:
        checks:
          - &c13 {name: Her sources are those of a plain town, passed: true}
          - &c14 {name: Her signed scene is the town's own, passed: true}
          - &c15 {name: The expired bench is in neither, passed: true}
          - &c16 {name: 'She wakes once, at her appointment', passed: true}
          - {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c17 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c18 {name: Mara's sources are those of that attachment, passed: true}
          - &c19 {name: Every row is on the controlled clock, passed: true}
          - &c20 {name: The town never fails, passed: true}
          - &c21 {name: 'She reads, and retires once', passed: true}
  - name: "the town keeps her session after she has retired (recorded 0ce763dc)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10,
      {name: gym.audit, input: {}, result: {accepted: {/places: 1, /session: 2, /session/leave: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 4, refused: {}, retired: [Mara], sessions: [Ivo, Mara], speech: 0, stoop_entries: {}}},
      *c11, *c12, *c11]
    expected:
      output:
        checks: [*c13, *c14, *c15, *c16,
          {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: false, saw: {accepted: {/places: 1, /session: 2, /session/leave: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 4, refused: {}, retired: [Mara], sessions: [Ivo, Mara], speech: 0, stoop_entries: {}}},
          *c17, *c18, *c19, *c20, *c21]
