contract:
  name: town-meeting
  kind: episode
  description: >-
    A group conversation goes on across a partition, and catches up when it heals. Its people, places
    and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.arrived, gym.heal, gym.open, gym.partition, gym.receive, gym.send,
    gym.town]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 898f2fbb)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[North Bank, South Bank]], capabilities: [conversations]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: North Bank}, result: {}}
      - &c3 {name: gym.actor, input: {name: Ivo, at: North Bank}, result: {}}
      - &c4 {name: gym.actor, input: {name: Nell, at: South Bank}, result: {}}
      - &c5 {name: gym.actor, input: {name: Oren, at: South Bank}, result: {}}
      - &c6 {name: gym.open, input: {who: Mara, participants: [Ivo, Nell]}, result: {conversation: 1, participants: [Mara, Ivo, Nell]}}
      - &c7 {name: gym.send, input: {who: Mara, conversation: 1, parts: [{type: text, text: 'Shall we mend the footbridge?'}, {type: data, data: {planks: 12}}]}, result: {message: 1}}
      - &c8 {name: gym.receive, input: {who: Nell, conversation: 1}, result: {at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Mara, id: 1, parts: [{text: 'Shall we mend the footbridge?', type: text}, {data: {planks: 12}, type: data}], position: 2}}
      - &c9 {name: gym.receive, input: {who: Ivo, conversation: 1}, result: {at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Mara, id: 1, parts: [{text: 'Shall we mend the footbridge?', type: text}, {data: {planks: 12}, type: data}], position: 1}}
      - &c10 {name: gym.send, input: {who: Oren, conversation: 1, parts: [{type: text, text: I object.}]}, error: {code: not_a_participant, message: Oren has no part in conversation 1. Open a new one.}}
      - &c11 {name: gym.partition, input: {groups: [[Mara, Ivo], [Nell]], hold: true}, result: {fault: 1}}
      - &c12 {name: gym.send, input: {who: Ivo, conversation: 1, parts: [{type: text, text: Aye.}]}, result: {message: 2}}
      - &c13 {name: gym.send, input: {who: Nell, conversation: 1, parts: [{type: text, text: 'Aye, from the south.'}]}, result: {message: 3}}
      - &c14 {name: gym.send, input: {who: Mara, conversation: 1, parts: [{type: text, text: We wait for the south.}]}, result: {message: 4}}
      - &c15 {name: gym.advance, input: {by: 1h}, result: {now: '2026-01-05T10:00:00.000Z'}}
      - &c16 {name: gym.arrived, input: {who: Mara, conversation: 1}, result: [{at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Ivo, id: 2, parts: [{text: Aye., type: text}], position: 3}]}
      - &c17 {name: gym.arrived, input: {who: Nell, conversation: 1}, result: []}
      - &c18 {name: gym.receive, input: {who: Nell, conversation: 1}, error: {code: no_message, message: 'Nell received no message in conversation 1. Messages from Mara, Ivo are held: end the hold first.'}}
      - &c19 {name: gym.heal, input: {fault: 1}, result: {}}
      - &c20 {name: gym.arrived, input: {who: Mara, conversation: 1}, result: [{at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Nell, id: 3, parts: [{text: 'Aye, from the south.', type: text}], position: 6}]}
      - {name: gym.arrived, input: {who: Nell, conversation: 1}, result: [{at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Ivo, id: 2, parts: [{text: Aye., type: text}], position: 5}, {at: '2026-01-05T09:00:00.000Z', conversation: 1, from: Mara, id: 4, parts: [{text: We wait for the south., type: text}], position: 8}]}
    expected:
      output:
        checks:
          - &c21 {name: The motion crosses the river whole, passed: true}
          - &c22 {name: An outsider is refused, passed: true}
          - &c23 {name: Each bank hears only itself, passed: true}
          - &c24 {name: 'Waiting across the partition fails, and does not hang', passed: true}
          - {name: 'Once it heals, both banks catch up in order', passed: true}
  - name: "a held message is lost (recorded 11ff75e2)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19,
      *c20, *c17]
    expected:
      output:
        checks: [*c21, *c22, *c23, *c24,
          {name: 'Once it heals, both banks catch up in order', passed: false, saw: [Nell, '']}]
