contract:
  name: waiting-letter
  kind: episode
  description: >-
    A letter outlasts its reader's session, and stays pending until it is acknowledged. Its people,
    places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.acknowledge, gym.actor, gym.advance, gym.enter, gym.leave, gym.letters, gym.me, gym.town,
    gym.write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 6b5c0a68)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &c3 {name: gym.actor, input: {name: Ivo, at: Footbridge}, result: {}}
      - &c4 {name: gym.write, input: {who: Mara, to: Ivo, text: The pears are ready. Bring a basket.}, result: {letter: 1}}
      - &c5 {name: gym.me, input: {who: Ivo}, result: {name: Ivo, place: Footbridge, session: 2}}
      - &c6 {name: gym.leave, input: {session: 2, who: Ivo}, result: {place: Footbridge, session: 2}}
      - &c7 {name: gym.advance, input: {by: 1d}, result: {now: '2026-01-06T09:00:00.000Z'}}
      - &c8 {name: gym.enter, input: {place: Willow Court, who: Ivo}, result: {place: Willow Court, session: 3}}
      - &c9 {name: gym.letters, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, id: 1, text: The pears are ready. Bring a basket.}]}
      - *c9
      - &c10 {name: gym.letters, input: {who: Mara}, result: []}
      - &c11 {name: gym.acknowledge, input: {who: Ivo, letters: [1]}, result: {letters: [1]}}
      - &c12 {name: gym.letters, input: {who: Ivo}, result: []}
    expected:
      output:
        checks:
          - &c13 {name: Ivo returns under a new session, passed: true}
          - &c14 {name: The letter has waited for him, passed: true}
          - {name: Reading does not use it up, passed: true}
          - &c15 {name: Nobody else is offered it, passed: true}
          - &c16 {name: 'Once it is acknowledged, his mailbox is empty', passed: true}
  - name: "the town forgets a letter that was only read (recorded 5391c92c)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c12, *c10, *c11, *c12]
    expected:
      output:
        checks: [*c13, *c14,
          {name: Reading does not use it up, passed: false, saw: []},
          *c15, *c16]
