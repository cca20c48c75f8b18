contract:
  name: willow-week
  kind: episode
  description: >-
    A resident's week: speech, two letters, an appointment, quiet days, a recall, and the way home. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.audit, gym.heard, gym.move, gym.resident, gym.restart,
    gym.speak, gym.standing, gym.town, gym.wake, gym.write]
  uses: [go-home, move, speak, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded f6d4cc6c)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge], [Footbridge, Market Hall], [Market Hall, Willow Court]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Ivo, at: Willow Court}, result: {}}
      - &c3 {name: gym.resident, input: {name: Mara, at: Willow Court, plans: {choice: continue, activity: Watch how high the river stands., return_in_s: 172800}, script: [{choice: act, action: move, input: {to: Footbridge}}, {choice: act, action: speak, input: {text: The river is high today.}}, {choice: wait}, {choice: wait}, {choice: read, source: recall, query: market}, {choice: act, action: move, input: {to: Market Hall}}, {choice: act, action: go-home, input: {}}], recast: true, rest: 12h}, result: {scripted: true}}
      - &c4 {name: gym.speak, input: {who: Ivo, text: The river is worth seeing from the Footbridge.}, result: {place: Willow Court}}
      - &c5 {name: gym.advance, input: {by: 1d}, result: {now: '2026-01-06T09:00:00.000Z'}}
      - &c6 {name: gym.standing, input: {who: Mara}, result: {appointment: '2026-01-07T09:00:00.000Z', place: Footbridge, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 1}}
      - &c7 {name: gym.write, input: {who: Ivo, to: Mara, text: 'The market opens on Saturday. Shall we meet there?'}, result: {letter: 1}}
      - &c8 {name: gym.advance, input: {by: 12h}, result: {now: '2026-01-06T21:00:00.000Z'}}
      - &c9 {name: gym.standing, input: {who: Mara}, result: {appointment: '2026-01-07T09:00:00.000Z', place: Footbridge, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 2}}
      - &c10 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - &c11 {name: gym.advance, input: {by: 36h}, result: {now: '2026-01-08T09:00:00.000Z'}}
      - &c12 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Footbridge, queued: null, sources: [recall, measure, places, travel], turns: 3}}
      - &c13 {name: gym.speak, input: {who: Ivo, text: 'Is anybody about?'}, result: {place: Willow Court}}
      - &c14 {name: gym.advance, input: {by: 1h}, result: {now: '2026-01-08T10:00:00.000Z'}}
      - *c12
      - &c15 {name: gym.move, input: {who: Ivo, to: Footbridge}, result: {place: Footbridge, session: 1}}
      - &c16 {name: gym.speak, input: {who: Ivo, text: 'There you are. How is the river?'}, result: {place: Footbridge}}
      - &c17 {name: gym.advance, input: {by: 47h}, result: {now: '2026-01-10T09:00:00.000Z'}}
      - &c18 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Footbridge, queued: null, sources: [recall, measure, places, travel], turns: 4}}
      - &c19 {name: gym.write, input: {who: Ivo, to: Mara, text: It is Saturday. I have kept you a seat.}, result: {letter: 2}}
      - &c20 {name: gym.advance, input: {by: 2d}, result: {now: '2026-01-12T09:00:00.000Z'}}
      - &c21 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Market Hall, queued: null, sources: [recall, measure, places, travel], turns: 6}}
      - &c22 {name: gym.wake, input: {who: [Mara]}, result: {}}
      - &c23 {name: gym.activations, input: {who: Mara}, result: [{action: move, at: '2026-01-05T09:00:05.000Z', began: 1, choice: act, ended: 2, letters: [], outcome: done, why: [speech]}, {action: speak, at: '2026-01-06T09:00:05.000Z', began: 3, choice: act, ended: 4, letters: [1], outcome: done, why: [mail]}, {at: '2026-01-07T09:00:00.000Z', began: 5, choice: wait, ended: 6, letters: [], outcome: done, why: [return]}, {at: '2026-01-08T10:00:05.000Z', began: 7, choice: wait, ended: 8, letters: [], outcome: done, why: [speech]}, {action: move, at: '2026-01-10T09:00:05.000Z', began: 9, choice: act, ended: 10, letters: [2], outcome: done, read: recall, why: [mail]}, {action: go-home, at: '2026-01-12T09:00:00.000Z', began: 11, choice: act, ended: 12, letters: [], outcome: done, why: [prompt]}]}
      - &c24 {name: gym.heard, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Willow Court, text: The river is worth seeing from the Footbridge.}, {at: '2026-01-08T10:00:00.000Z', from: Ivo, place: Footbridge, text: 'There you are. How is the river?'}]}
      - &c25 {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 2, /session: 2, /session/leave: 1, /session/move: 3, /speech: 4, /speech/cursor: 2}, acknowledged: [1, 2], admissions: {}, exchanges: {}, letters: 2, objects: [], off_clock_rows: 0, receipts: 16, refused: {}, retired: [Mara], sessions: [Ivo], speech: 4, stoop_entries: {}}}
      - &c26 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: null, queued: null, sources: [recall, measure, gifts], turns: 7}}
      - *c10
      - *c26
    expected:
      output:
        checks:
          - &c27 {name: Seven days pass, passed: true}
          - &c28 {name: Speech at another place does not reach her, passed: true}
          - {name: 'The queue holds her current appointment, and no stale one', passed: true}
          - &c29 {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c30 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c31 {name: Mara's sources are those of that attachment, passed: true}
          - &c32 {name: Every row is on the controlled clock, passed: true}
          - &c33 {name: The town never fails, passed: true}
          - &c34 {name: 'A letter is acknowledged when, and only when, she decides', passed: true}
          - &c35 {name: 'She wakes six times, for the right reasons', passed: true}
          - &c36 {name: Both letters are acknowledged, passed: true}
          - &c37 {name: She retires once, passed: true}
  - name: "the queue keeps an appointment that is over (recorded af12b443)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11,
      {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Footbridge, queued: '2026-01-09T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 3}},
      *c13, *c14, *c12, *c15, *c16, *c17, *c18, *c19, *c20, *c21, *c22, *c23, *c24, *c25, *c26, *c10, *c26]
    expected:
      output:
        checks: [*c27, *c28,
          {name: 'The queue holds her current appointment, and no stale one', passed: false, saw: [{appointment: '2026-01-07T09:00:00.000Z', place: Footbridge, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 1}, {appointment: '2026-01-07T09:00:00.000Z', place: Footbridge, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 2}, {appointment: null, place: Footbridge, queued: '2026-01-09T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 3}, {appointment: null, place: Footbridge, queued: null, sources: [recall, measure, places, travel], turns: 3}, {appointment: null, place: Footbridge, queued: null, sources: [recall, measure, places, travel], turns: 4}, {appointment: null, place: Market Hall, queued: null, sources: [recall, measure, places, travel], turns: 6}]},
          *c29, *c30, *c31, *c32, *c33, *c34, *c35, *c36, *c37]
