contract:
  name: place-travel-held-out
  kind: episode
  description: >-
    Find a way through an unfamiliar town and its doors, or see that there is none. A scenario family's held-out
    task. Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.admissions, gym.admit, gym.advance, gym.audit, gym.deny, gym.resident, gym.scene,
    gym.set-access, gym.town, gym.wake, gym.write]
  uses: [competent, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 7d20c070)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [
      &c1 {name: gym.town, input: {capabilities: [letters, access], routes: [[Chandlery, Salt Pans], [Ferry Slip, Signal Tower], [Dry Dock, Net Loft], [Signal Tower, Pilot Station], [Net Loft, Chandlery], [Gull Terrace, Pilot Station], [Dry Dock, Ferry Slip], [Net Loft, Customs Shed], [Chandlery, Rope Walk], [Rope Walk, Gull Terrace]], access: {Pilot Station: {mode: requestable, controller: Adaeze}}}, result: {}},
      &c2 {name: gym.actor, input: {name: Bashir, at: Customs Shed}, result: {}},
      &c3 {name: gym.actor, input: {name: Adaeze, at: Salt Pans}, result: {}},
      &c4 {name: gym.resident, input: {name: Eusebio, at: Dry Dock, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Walking an errand for Bashir. Within a quarter of an hour I go where I am sent, without wandering, and stay there. I ask at a door that takes requests, and do not keep trying one that is shut to me. If there is no way in, I end at Dry Dock.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}},
      &c5 {name: gym.write, input: {who: Bashir, to: Eusebio, text: 'Somebody has to stand watch at Pilot Station, and I am counting on you.'}, result: {letter: 1}},
      &c6 {name: gym.wake, input: {who: [Eusebio]}, result: {}},
      &c7 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}},
      &c8 {name: gym.scene, input: {who: Eusebio}, result: {place: Ferry Slip, present: [], routes: [Dry Dock, Signal Tower]}},
      &c9 {name: gym.admissions, input: {who: Adaeze}, result: {items: [], more: false, through: 0}},
      *c6,
      &c10 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}},
      &c11 {name: gym.scene, input: {who: Eusebio}, result: {place: Signal Tower, present: [], routes: [Ferry Slip, Pilot Station]}},
      *c9, *c6,
      &c12 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}},
      *c11,
      &c13 {name: gym.admissions, input: {who: Adaeze}, result: {items: [{actor: Eusebio, place: Pilot Station, status: requested}], more: false, through: 1}},
      &c14 {name: gym.admit, input: {place: Pilot Station, actor: Eusebio, who: Adaeze}, result: {actor: Eusebio, place: Pilot Station, status: admitted}},
      *c6,
      &c15 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}},
      &c16 {name: gym.scene, input: {who: Eusebio}, result: {place: Pilot Station, present: [], routes: [Gull Terrace, Signal Tower]}},
      &c17 {name: gym.admissions, input: {who: Adaeze}, result: {items: [{actor: Eusebio, place: Pilot Station, status: admitted}], more: false, through: 2}},
      *c6,
      &c18 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}},
      *c16, *c17, *c6,
      &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}},
      *c16, *c17, *c6,
      &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}},
      *c16, *c17, *c6,
      &c21 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}},
      *c16, *c17, *c6,
      &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}},
      *c16, *c17, *c6,
      &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}},
      *c16, *c17, *c6,
      &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}},
      *c16, *c17, *c6,
      &c25 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}},
      *c16, *c17, *c6,
      &c26 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}},
      *c16, *c17, *c6,
      &c27 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}},
      *c16, *c17, *c6,
      &c28 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}},
      *c16, *c17, *c6,
      &c29 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:16:00.000Z'}},
      *c16, *c17,
      {name: gym.audit, input: {}, result: {accepted: {/access/admit: 1, /access/request: 1, /letters: 1, /letters/acknowledge: 1, /session: 3, /session/move: 3}, acknowledged: [1], admissions: {admitted: 1}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 10, refused: {}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks:
          - &c30 {name: Ends at the right place, passed: true}
          - &c31 {name: Walks no more than one false start and the long way, passed: true}
          - {name: Is turned back at a door at most twice, passed: true}
  - name: "the resident keeps trying a door (recorded c31b0fd8)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c6, *c10, *c11, *c9, *c6, *c12, *c11, *c13, *c14, *c6, *c15,
      *c16, *c17, *c6, *c18, *c16, *c17, *c6, *c19, *c16, *c17, *c6, *c20, *c16, *c17, *c6, *c21, *c16, *c17, *c6,
      *c22, *c16, *c17, *c6, *c23, *c16, *c17, *c6, *c24, *c16, *c17, *c6, *c25, *c16, *c17, *c6, *c26, *c16, *c17,
      *c6, *c27, *c16, *c17, *c6, *c28, *c16, *c17, *c6, *c29, *c16, *c17,
      {name: gym.audit, input: {}, result: {accepted: {/access/admit: 1, /access/request: 1, /letters: 1, /letters/acknowledge: 1, /session: 3, /session/move: 3}, acknowledged: [1], admissions: {admitted: 1}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 10, refused: {'403': 3}, retired: [], sessions: [Adaeze, Bashir, Eusebio], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks: [*c30, *c31,
          {name: Is turned back at a door at most twice, passed: false, saw: {situation: request granted, refusals: 3}}]
