contract:
  name: willow-fork
  kind: episode
  description: >-
    One stopped resident and her town are restored twice, and only one copy hears an invitation.
    Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.audit, gym.branch, gym.heard, gym.mark, gym.rejoin, gym.resident, gym.restart, gym.speak, gym.standing, gym.town]
  uses: [go-home, move, speak]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded f06d7297)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Ivo, at: Willow Court}, result: {}}
      - &c3 {name: gym.resident, input: {name: Mara, at: Willow Court, plans: {choice: continue, activity: 'Mend the net, and then decide where to go.', return_in_s: 172800, wake_on: []}, script: [{choice: read, source: places}, {choice: act, action: move, input: {to: Footbridge}}], recast: true}, result: {scripted: true}}
      - &c4 {name: gym.speak, input: {who: Ivo, text: The willow is in leaf.}, result: {place: Willow Court}}
      - &c5 {name: gym.advance, input: {by: 47h}, result: {now: '2026-01-07T08:00:00.000Z'}}
      - &c6 {name: gym.mark, input: {name: before-return}, result: {}}
      - &c7 {name: gym.standing, input: {who: Mara}, result: {appointment: '2026-01-07T09:00:00.000Z', place: Willow Court, queued: '2026-01-07T09:00:00.000Z', sources: [recall, measure, places, travel], turns: 0}}
      - &c8 {name: gym.audit, input: {}, result: {accepted: {/session: 2, /speech: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 3, refused: {}, retired: [], sessions: [Ivo, Mara], speech: 1, stoop_entries: {}}}
      - &c9 {name: gym.branch, input: {name: quiet}, result: {}}
      - &c10 {name: gym.advance, input: {by: 1h}, result: {now: '2026-01-07T09:00:00.000Z'}}
      - {name: gym.heard, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Willow Court, text: The willow is in leaf.}]}
      - &c11 {name: gym.activations, input: {who: Mara}, result: [{action: move, at: '2026-01-07T09:00:00.000Z', began: 1, choice: act, ended: 2, letters: [], outcome: done, read: places, why: [return, speech]}]}
      - &c12 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Footbridge, queued: null, sources: [recall, measure, places, travel], turns: 2}}
      - &c13 {name: gym.audit, input: {}, result: {accepted: {/session: 2, /session/move: 1, /speech: 1, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 5, refused: {}, retired: [], sessions: [Ivo, Mara], speech: 1, stoop_entries: {}}}
      - &c14 {name: gym.rejoin, input: {}, result: {digest: 764a8520ff2a30734a8b94b4b8059861fb22f4c08a565beadb0c0a7e9fbf199f, prefix: d5a8b03154a73872d0a663b292ef9985e4aff843478298c532553d7bd85dad4d}}
      - &c15 {name: gym.branch, input: {name: invitation}, result: {}}
      - &c16 {name: gym.speak, input: {who: Ivo, text: 'Will you come to the Footbridge with me?'}, result: {place: Willow Court}}
      - *c10
      - &c17 {name: gym.heard, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Willow Court, text: The willow is in leaf.}, {at: '2026-01-07T08:00:00.000Z', from: Ivo, place: Willow Court, text: 'Will you come to the Footbridge with me?'}]}
      - *c11
      - *c12
      - &c18 {name: gym.audit, input: {}, result: {accepted: {/session: 2, /session/move: 1, /speech: 2, /speech/cursor: 1}, acknowledged: [], admissions: {}, exchanges: {}, letters: 0, objects: [], off_clock_rows: 0, receipts: 6, refused: {}, retired: [], sessions: [Ivo, Mara], speech: 2, stoop_entries: {}}}
      - &c19 {name: gym.rejoin, input: {}, result: {digest: 823944bb24185d4404310c8fdfba90ab8f7b720d105ab53f6c52164bcd457359, prefix: d5a8b03154a73872d0a663b292ef9985e4aff843478298c532553d7bd85dad4d}}
      - *c7
      - *c8
      - *c8
      - *c7
      - &c20 {name: gym.restart, input: {who: Mara}, result: {portable: true}}
      - *c7
    expected:
      output:
        checks:
          - &c21 {name: Both branches begin with the same records, passed: true}
          - &c22 {name: Their stories then part, passed: true}
          - {name: 'She hears one more utterance with the invitation, and only there', passed: true}
          - &c23 {name: 'In each, she wakes once, at the same appointment', passed: true}
          - &c24 {name: 'Each branch stays on the controlled clock, and its town never fails', passed: true}
          - &c25 {name: Neither touches the town or the hearth that it came from, passed: true}
          - &c26 {name: 'Mara has one attachment: a session, or the hearth after retiring', passed: true}
          - &c27 {name: 'Mara restarts from the hearth unchanged, and the mind is not asked', passed: true}
          - &c28 {name: Mara's sources are those of that attachment, passed: true}
          - &c29 {name: Every row is on the controlled clock, passed: true}
          - &c30 {name: The town never fails, passed: true}
          - &c31 {name: 'In each, she reads and walks to the Footbridge', passed: true}
  - name: "the invitation leaks into the quiet branch (recorded bd97d737)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c17, *c11, *c12, *c13, *c14, *c15, *c16, *c10, *c17,
      *c11, *c12, *c18, *c19, *c7, *c8, *c8, *c7, *c20, *c7]
    expected:
      output:
        checks: [*c21, *c22,
          {name: 'She hears one more utterance with the invitation, and only there', passed: false, saw: [[The willow is in leaf., 'Will you come to the Footbridge with me?'], [The willow is in leaf., 'Will you come to the Footbridge with me?']]},
          *c23, *c24, *c25, *c26, *c27, *c28, *c29, *c30, *c31]
