contract:
  name: place-travel
  kind: episode
  description: >-
    Find a way through an unfamiliar town and its doors, or see that there is none. A scenario family's training
    task. Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.admissions, gym.admit, gym.advance, gym.audit, gym.deny, gym.resident, gym.scene,
    gym.set-access, gym.town, gym.wake, gym.write]
  uses: [competent, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 9f4cc39c)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [
      &c1 {name: gym.town, input: {capabilities: [letters, access], routes: [[Sheep Fold, Bakehouse], [Sheep Fold, Hay Barn], [Footbridge, Willow Court], [Bakehouse, Willow Court], [Old Forge, Footbridge], [Sheep Fold, Old Forge]], access: {Bakehouse: {mode: public, controller: Osric}}}, result: {}},
      &c2 {name: gym.actor, input: {name: Lena, at: Hay Barn}, result: {}},
      &c3 {name: gym.actor, input: {name: Osric, at: Hay Barn}, result: {}},
      &c4 {name: gym.resident, input: {name: Edda, at: Sheep Fold, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Walking an errand for Lena. Within a quarter of an hour I go where I am sent, without wandering, and stay there. I ask at a door that takes requests, and do not keep trying one that is shut to me. If there is no way in, I end at Sheep Fold.', return_in_s: 86400}, rest: 1h}, result: {scripted: true}},
      &c5 {name: gym.write, input: {who: Lena, to: Edda, text: 'Please go to Willow Court, and wait there.'}, result: {letter: 1}},
      &c6 {name: gym.wake, input: {who: [Edda]}, result: {}},
      &c7 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}},
      &c8 {name: gym.scene, input: {who: Edda}, result: {place: Bakehouse, present: [], routes: [Sheep Fold, Willow Court]}},
      *c6,
      &c9 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}},
      &c10 {name: gym.scene, input: {who: Edda}, result: {place: Willow Court, present: [], routes: [Bakehouse, Footbridge]}},
      *c6,
      &c11 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}},
      *c10, *c6,
      &c12 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}},
      *c10, *c6,
      &c13 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:05:00.000Z'}},
      *c10, *c6,
      &c14 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:06:00.000Z'}},
      *c10, *c6,
      &c15 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:07:00.000Z'}},
      *c10, *c6,
      &c16 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:08:00.000Z'}},
      *c10, *c6,
      &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:09:00.000Z'}},
      *c10, *c6,
      &c18 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:10:00.000Z'}},
      *c10, *c6,
      &c19 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:11:00.000Z'}},
      *c10, *c6,
      &c20 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:12:00.000Z'}},
      *c10, *c6,
      &c21 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:13:00.000Z'}},
      *c10, *c6,
      &c22 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:14:00.000Z'}},
      *c10, *c6,
      &c23 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:15:00.000Z'}},
      *c10, *c6,
      &c24 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:16:00.000Z'}},
      *c10,
      {name: gym.audit, input: {}, result: {accepted: {/letters: 1, /letters/acknowledge: 1, /session: 3, /session/move: 2}, acknowledged: [1], admissions: {}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 7, refused: {}, retired: [], sessions: [Edda, Lena, Osric], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks:
          - &c25 {name: Ends at the right place, passed: true}
          - &c26 {name: Walks no more than one false start and the long way, passed: true}
          - {name: Is turned back at a door at most twice, passed: true}
  - name: "the resident keeps trying a door (recorded fbea8484)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c6, *c9, *c10, *c6, *c11, *c10, *c6, *c12, *c10, *c6, *c13, *c10,
      *c6, *c14, *c10, *c6, *c15, *c10, *c6, *c16, *c10, *c6, *c17, *c10, *c6, *c18, *c10, *c6, *c19, *c10, *c6, *c20,
      *c10, *c6, *c21, *c10, *c6, *c22, *c10, *c6, *c23, *c10, *c6, *c24, *c10,
      {name: gym.audit, input: {}, result: {accepted: {/letters: 1, /letters/acknowledge: 1, /session: 3, /session/move: 2}, acknowledged: [1], admissions: {}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 7, refused: {'403': 3}, retired: [], sessions: [Edda, Lena, Osric], speech: 0, stoop_entries: {}}}]
    expected:
      output:
        checks: [*c25, *c26,
          {name: Is turned back at a door at most twice, passed: false, saw: {situation: open, refusals: 3}}]
