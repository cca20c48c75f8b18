contract:
  name: changed-mind
  kind: episode
  description: >-
    The world changes while a resident decides. He thinks again if it matters, and only then. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.audit, gym.meanwhile, gym.move, gym.resident,
    gym.restart, gym.speak, gym.standing, gym.town, gym.wake, gym.write]
  uses: [move, speak, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 1046a584)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &c3 {name: gym.actor, input: {name: Tam, at: Willow Court}, result: {}}
      - &c4 {name: gym.resident, input: {name: Ivo, at: Willow Court, script: [{choice: act, action: speak, input: {text: 'Take the ladder, Mara.'}}, {choice: act, action: write, input: {to: Mara, text: You had gone. The ladder is yours.}}, {choice: act, action: speak, input: {text: 'It is by the gate, Mara.'}}], recast: true, rest: 1h}, result: {scripted: true}}
      - &c5 {name: gym.write, input: {who: Mara, to: Ivo, text: 'May I borrow your ladder?'}, result: {letter: 1}}
      - &c6 {name: gym.speak, input: {who: Mara, text: 'Did you get my note?'}, result: {place: Willow Court}}
      - &c7 {name: gym.meanwhile, input: {who: Mara, during: Ivo, verb: move, input: {to: Footbridge}}, result: {}}
      - &c8 {name: gym.advance, input: {by: 5s}, result: {now: '2026-01-05T09:00:05.000Z'}}
      - &c9 {name: gym.activations, input: {who: Ivo}, result: [{action: speak, at: '2026-01-05T09:00:05.000Z', began: 1, choice: act, ended: 2, letters: [1], outcome: discarded, reason: person_left, why: [speech, mail]}]}
      - &c10 {name: gym.audit, input: {}, result: {accepted: {/letters: 1, /session: 3, /session/move: 1, /speech: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 6, refused: {}, retired: [], sessions: [Ivo, Mara, Tam], speech: 1, stoop_entries: {}}}
      - &c11 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:05.000Z'}}
      - &c12 {name: gym.activations, input: {who: Ivo}, result: [{action: write, at: '2026-01-05T09:00:10.000Z', began: 3, choice: act, ended: 4, letters: [1], outcome: done, why: [change, speech, mail]}]}
      - &c13 {name: gym.move, input: {who: Mara, to: Willow Court}, result: {place: Willow Court, session: 1}}
      - &c14 {name: gym.speak, input: {who: Mara, text: 'Where do you keep it?'}, result: {place: Willow Court}}
      - &c15 {name: gym.meanwhile, input: {who: Tam, during: Ivo, verb: move, input: {to: Footbridge}}, result: {}}
      - &c16 {name: gym.wake, input: {who: [Ivo]}, result: {}}
      - &c17 {name: gym.activations, input: {who: Ivo}, result: [{action: speak, at: '2026-01-05T09:01:05.000Z', began: 5, choice: act, ended: 6, letters: [], outcome: done, why: [prompt, speech]}]}
      - &c18 {name: gym.audit, input: {}, result: {accepted: {/letters: 2, /letters/acknowledge: 1, /session: 3, /session/move: 3, /speech: 3, /speech/cursor: 2}, acknowledged: [1], admissions: {}, exchanges: {}, letters: 2, objects: [], off_clock_rows: 0, receipts: 14, refused: {}, retired: [], sessions: [Ivo, Mara, Tam], speech: 3, stoop_entries: {}}}
      - &c19 {name: gym.standing, input: {who: Ivo}, result: {appointment: null, place: Willow Court, queued: null, sources: [recall, measure, places, travel], turns: 3}}
      - &c20 {name: gym.restart, input: {who: Ivo}, result: {portable: true}}
      - *c19
    expected:
      output:
        checks:
          - &c21 {name: He does not speak to someone who has left, passed: true}
          - &c22 {name: The letter is acknowledged only if his decision stood, passed: true}
          - &c23 {name: 'After a discard he thinks again, with the letter', passed: true}
          - &c24 {name: 'Ivo has one attachment: a session, or the hearth after retiring', passed: true}
          - &c25 {name: 'Ivo restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c26 {name: Ivo's sources are those of that attachment, passed: true}
          - &c27 {name: Every row is on the controlled clock, passed: true}
          - &c28 {name: The town never fails, passed: true}
          - &c29 {name: His first decision is discarded, passed: true}
          - &c30 {name: 'He writes instead, and acknowledges', passed: true}
          - &c31 {name: A passer-by discards nothing, passed: true}
  - name: "the letter is acknowledged although the decision was discarded (recorded abc2ae62)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9,
      {name: gym.audit, input: {}, result: {accepted: {/letters: 1, /session: 3, /session/move: 1, /speech: 1}, acknowledged: [1], admissions: {}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 6, refused: {}, retired: [], sessions: [Ivo, Mara, Tam], speech: 1, stoop_entries: {}}},
      *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19, *c20, *c19]
    expected:
      output:
        checks: [*c21,
          {name: The letter is acknowledged only if his decision stood, passed: false, saw: {accepted: {/letters: 1, /session: 3, /session/move: 1, /speech: 1}, acknowledged: [1], admissions: {}, exchanges: {}, letters: 1, objects: [], off_clock_rows: 0, receipts: 6, refused: {}, retired: [], sessions: [Ivo, Mara, Tam], speech: 1, stoop_entries: {}}},
          *c23, *c24, *c25, *c26, *c27, *c28, *c29, *c30, *c31]
  - name: "a passer-by discards a decision (recorded 20f29a23)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16,
      {name: gym.activations, input: {who: Ivo}, result: [{action: speak, at: '2026-01-05T09:01:05.000Z', began: 5, choice: act, ended: 6, letters: [], outcome: discarded, reason: person_left, why: [prompt, speech]}]},
      *c18, *c19, *c20, *c19]
    expected:
      output:
        checks: [*c21, *c22, *c23, *c24, *c25, *c26, *c27, *c28, *c29, *c30,
          {name: A passer-by discards nothing, passed: false, saw: {action: speak, at: '2026-01-05T09:01:05.000Z', began: 5, choice: act, ended: 6, letters: [], outcome: discarded, reason: person_left, why: [prompt, speech]}}]
