contract:
  name: resident-duet
  kind: episode
  description: >-
    Two residents with their own hearths and keys think at the same time, and hear each other. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.audit, gym.hear, gym.heard, gym.resident, gym.restart,
    gym.standing, gym.town, gym.wake]
  uses: [go-home, move, speak]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded a4825042)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Worktable, Willow Court]]}, result: {}}
      - &c2 {name: gym.resident, input: {name: Mara, at: Worktable, script: [{choice: act, action: speak, input: {text: There are twelve pegs.}}, {choice: read, source: measure, query: 12 / 2}, {choice: wait}], recast: true, rest: 1m}, result: {scripted: true}}
      - &c3 {name: gym.resident, input: {name: Ivo, at: Worktable, script: [{choice: act, action: speak, input: {text: Then we share them.}}, {choice: read, source: measure, query: 12 / 2}, {choice: wait}], recast: true, rest: 1m}, result: {scripted: true}}
      - &c4 {name: gym.actor, input: {name: Nell, at: Worktable}, result: {}}
      - &c5 {name: gym.wake, input: {who: [Mara, Ivo]}, result: {}}
      - &c6 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - &c7 {name: gym.activations, input: {who: Mara}, result: [{action: speak, at: '2026-01-05T09:00:00.000Z', began: 1, choice: act, ended: 3, letters: [], outcome: done, why: [prompt]}, {at: '2026-01-05T09:00:05.000Z', began: 5, choice: wait, ended: 7, letters: [], outcome: done, read: measure, why: [speech]}]}
      - {name: gym.activations, input: {who: Ivo}, result: [{action: speak, at: '2026-01-05T09:00:00.000Z', began: 2, choice: act, ended: 4, letters: [], outcome: done, why: [prompt]}, {at: '2026-01-05T09:00:05.000Z', began: 6, choice: wait, ended: 8, letters: [], outcome: done, read: measure, why: [speech]}]}
      - &c8 {name: gym.hear, input: {who: Nell}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Worktable, text: There are twelve pegs.}, {at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Worktable, text: Then we share them.}]}
      - &c9 {name: gym.heard, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Worktable, text: Then we share them.}]}
      - &c10 {name: gym.heard, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Worktable, text: There are twelve pegs.}]}
      - &c11 {name: gym.audit, input: {}, result: {accepted: {/session: 3, /speech: 2, /speech/cursor: 3}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 8, refused: {}, retired: [], sessions: [Ivo, Mara, Nell], speech: 2, stoop_entries: {}}}
      - &c12 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Worktable, queued: null, sources: [recall, measure, places, travel], turns: 3}}
      - &c13 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - *c12
      - &c14 {name: gym.standing, input: {who: Ivo}, result: {appointment: null, place: Worktable, queued: null, sources: [recall, measure, places, travel], turns: 3}}
      - &c15 {name: gym.restart, input: {who: Ivo}, result: {portable: true}}
      - *c14
    expected:
      output:
        checks:
          - {name: 'In each wave, both begin before either ends', passed: true}
          - &c16 {name: They commit in roster order, passed: true}
          - &c17 {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c18 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c19 {name: Mara's sources are those of that attachment, passed: true}
          - &c20 {name: 'Ivo has one attachment: a session, or the hearth after retiring', passed: true}
          - &c21 {name: 'Ivo restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c22 {name: Ivo's sources are those of that attachment, passed: true}
          - &c23 {name: Every row is on the controlled clock, passed: true}
          - &c24 {name: The town never fails, passed: true}
          - &c25 {name: There are two waves, passed: true}
          - &c26 {name: Each speaks once, passed: true}
          - &c27 {name: Each hears the other, passed: true}
          - &c28 {name: Both read the measure source, passed: true}
          - &c29 {name: Each keeps a session of its own, passed: true}
  - name: "the run hosts one resident after the other (recorded eea88a27)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7,
      {name: gym.activations, input: {who: Ivo}, result: [{action: speak, at: '2026-01-05T09:00:00.000Z', began: 4, choice: act, ended: 5, letters: [], outcome: done, why: [prompt]}, {at: '2026-01-05T09:00:05.000Z', began: 6, choice: wait, ended: 8, letters: [], outcome: done, read: measure, why: [speech]}]},
      *c8, *c9, *c10, *c11, *c12, *c13, *c12, *c14, *c15, *c14]
    expected:
      output:
        checks: [
          {name: 'In each wave, both begin before either ends', passed: false, saw: [[{action: speak, at: '2026-01-05T09:00:00.000Z', began: 1, choice: act, ended: 3, letters: [], outcome: done, why: [prompt]}, {action: speak, at: '2026-01-05T09:00:00.000Z', began: 4, choice: act, ended: 5, letters: [], outcome: done, why: [prompt]}], [{at: '2026-01-05T09:00:05.000Z', began: 5, choice: wait, ended: 7, letters: [], outcome: done, read: measure, why: [speech]}, {at: '2026-01-05T09:00:05.000Z', began: 6, choice: wait, ended: 8, letters: [], outcome: done, read: measure, why: [speech]}]]},
          *c16, *c17, *c18, *c19, *c20, *c21, *c22, *c23, *c24, *c25, *c26, *c27, *c28, *c29]
