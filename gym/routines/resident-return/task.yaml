contract:
  name: resident-return
  kind: episode
  description: >-
    A resident keeps an appointment, the acknowledgement is lost, and the second offer asks no mind.
    Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.advance, gym.audit, gym.crash, gym.history, gym.mark, gym.resident, gym.restart, gym.standing, gym.town]
  uses: [go-home, move, speak]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded b220d5ff)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.resident, input: {name: Mara, at: Willow Court, plans: {choice: continue, activity: 'Let the glaze dry, and then look at it.', return_in_s: 172800}, script: [{choice: wait}], recast: true}, result: {scripted: true}}
      - &c3 {name: gym.standing, input: {who: Mara}, result: {appointment: '2026-01-07T09:00:00.000Z', place: Willow Court, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 0}}
      - &c4 {name: gym.advance, input: {by: 47h}, result: {now: '2026-01-07T08:00:00.000Z'}}
      - &c5 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - *c3
      - &c6 {name: gym.mark, input: {name: before-return}, result: {}}
      - &c7 {name: gym.crash, input: {who: Mara, at: after-checkpoint}, result: {}}
      - &c8 {name: gym.advance, input: {by: 1h}, result: {now: '2026-01-07T09:00:00.000Z'}}
      - &c9 {name: gym.history, input: {who: Mara}, result: {crashes: [after-checkpoint], model_calls: 0, offers: [{appointment: return-1, at: '2026-01-07T09:00:00.000Z', outcome: processed}, {appointment: return-1, at: '2026-01-07T09:00:00.000Z', outcome: already_processed}]}}
      - &c10 {name: gym.activations, input: {who: Mara}, result: [{at: '2026-01-07T09:00:00.000Z', began: 1, choice: wait, ended: 2, letters: [], outcome: done, why: [return]}]}
      - &c11 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Willow Court, queued: null, sources: [recall, measure, places, travel], turns: 1}}
      - &c12 {name: gym.audit, input: {}, result: {accepted: {/session: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 1, refused: {}, retired: [], sessions: [Mara], speech: 0, stoop_entries: {}}}
      - *c11
      - *c5
      - *c11
    expected:
      output:
        checks:
          - &c13 {name: Her appointment outlasts a restart from the hearth, passed: true}
          - &c14 {name: Her host dies before it acknowledges the return, passed: true}
          - &c15 {name: The queue offers the same return again, passed: true}
          - &c16 {name: The second offer is already processed, passed: true}
          - {name: It costs no model call, passed: true}
          - &c17 {name: The return then leaves the queue, passed: true}
          - &c18 {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c19 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c20 {name: Mara's sources are those of that attachment, passed: true}
          - &c21 {name: Every row is on the controlled clock, passed: true}
          - &c22 {name: The town never fails, passed: true}
  - name: "the hearth forgets the return, and the mind is asked again (recorded c5ad5712)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c3, *c6, *c7, *c8, *c9, *c10,
      {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Willow Court, queued: null, sources: [recall, measure, places, travel], turns: 2}},
      *c12, *c11, *c5, *c11]
    expected:
      output:
        checks: [*c13, *c14, *c15, *c16,
          {name: It costs no model call, passed: false, saw: {woken: [{at: '2026-01-07T09:00:00.000Z', began: 1, choice: wait, ended: 2, letters: [], outcome: done, why: [return]}], after: {appointment: null, place: Willow Court, queued: null, sources: [recall, measure, places, travel], turns: 2}, model_calls: 0}},
          *c17, *c18, *c19, *c20, *c21, *c22]
