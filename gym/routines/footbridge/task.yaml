contract:
  name: footbridge
  kind: episode
  description: >-
    Speech reaches those at the same place and nobody else, as two neighbours part and meet. Its people,
    places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.eavesdrop, gym.hear, gym.heard, gym.move, gym.resident, gym.scene,
    gym.speak, gym.town]
  uses: [listener, move, speak]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded fa44dfd6)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &c3 {name: gym.resident, input: {name: Ivo, at: Willow Court, mind: 'routine:listener'}, result: {scripted: true}}
      - &c4 {name: gym.speak, input: {who: Mara, text: 'Is anyone here?'}, result: {place: Willow Court}}
      - &c5 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:01:00.000Z'}}
      - &c6 {name: gym.heard, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Willow Court, text: 'Is anyone here?'}]}
      - &c7 {name: gym.hear, input: {who: Mara}, result: [{at: '2026-01-05T09:00:05.000Z', from: Ivo, place: Willow Court, text: 'I hear you, Mara.'}]}
      - &c8 {name: gym.speak, input: {who: Mara, text: Go on to the Footbridge.}, result: {place: Willow Court}}
      - &c9 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - &c10 {name: gym.heard, input: {who: Ivo}, result: [{at: '2026-01-05T09:01:00.000Z', from: Mara, place: Willow Court, text: Go on to the Footbridge.}]}
      - &c11 {name: gym.hear, input: {who: Mara}, result: []}
      - &c12 {name: gym.scene, input: {who: Ivo}, result: {place: Footbridge, present: [], routes: [Willow Court]}}
      - &c13 {name: gym.speak, input: {who: Mara, text: 'Can you still hear me?'}, result: {place: Willow Court}}
      - &c14 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:03:00.000Z'}}
      - {name: gym.heard, input: {who: Ivo}, result: []}
      - *c11
      - &c15 {name: gym.move, input: {who: Mara, to: Footbridge}, result: {place: Footbridge, session: 1}}
      - &c16 {name: gym.speak, input: {who: Mara, text: 'And now?'}, result: {place: Footbridge}}
      - &c17 {name: gym.advance, input: {by: 1m}, result: {now: '2026-01-05T09:04:00.000Z'}}
      - &c18 {name: gym.heard, input: {who: Ivo}, result: [{at: '2026-01-05T09:03:00.000Z', from: Mara, place: Footbridge, text: 'And now?'}]}
      - &c19 {name: gym.hear, input: {who: Mara}, result: [{at: '2026-01-05T09:03:05.000Z', from: Ivo, place: Footbridge, text: 'I hear you, Mara.'}]}
      - &c20 {name: gym.eavesdrop, input: {}, result: {refused: unauthorized}}
    expected:
      output:
        checks:
          - &c21 {name: Ivo hears Mara at Willow Court, passed: true}
          - &c22 {name: Ivo answers, passed: true}
          - &c23 {name: Ivo walks to the Footbridge, passed: true}
          - {name: Speech left behind does not reach Ivo, passed: true}
          - &c24 {name: Ivo hears Mara again once she follows, passed: true}
          - &c25 {name: Ivo answers at the Footbridge, passed: true}
          - &c26 {name: Nobody listens without a credential, passed: true}
  - name: "the town lets speech leak to another place (recorded 69564648)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14,
      {name: gym.heard, input: {who: Ivo}, result: [{at: '2026-01-05T09:02:00.000Z', from: Mara, place: Willow Court, text: 'Can you still hear me?'}]},
      *c11, *c15, *c16, *c17, *c18, *c19, *c20]
    expected:
      output:
        checks: [*c21, *c22, *c23,
          {name: Speech left behind does not reach Ivo, passed: false, saw: [{at: '2026-01-05T09:02:00.000Z', from: Mara, place: Willow Court, text: 'Can you still hear me?'}]},
          *c24, *c25, *c26]
