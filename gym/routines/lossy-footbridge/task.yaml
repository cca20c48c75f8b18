contract:
  name: lossy-footbridge
  kind: episode
  description: >-
    Speech and a letter between two neighbours are delayed, held and dropped, in one direction. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.actor, gym.advance, gym.heal, gym.hear, gym.letters, gym.link, gym.speak, gym.town, gym.write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded c423e1bf)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {places: [Footbridge]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Footbridge}, result: {}}
      - &c3 {name: gym.actor, input: {name: Ivo, at: Footbridge}, result: {}}
      - &c4 {name: gym.link, input: {from: Mara, to: Ivo, delay: 30s}, result: {fault: 1}}
      - &c5 {name: gym.speak, input: {who: Mara, text: First.}, result: {place: Footbridge}}
      - &c6 {name: gym.heal, input: {fault: 1}, result: {}}
      - &c7 {name: gym.speak, input: {who: Mara, text: Second.}, result: {place: Footbridge}}
      - &c8 {name: gym.speak, input: {who: Ivo, text: 'Pardon?'}, result: {place: Footbridge}}
      - &c9 {name: gym.hear, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Footbridge, text: 'Pardon?'}]}
      - &c10 {name: gym.advance, input: {by: 29s}, result: {now: '2026-01-05T09:00:29.000Z'}}
      - &c11 {name: gym.hear, input: {who: Ivo}, result: []}
      - &c12 {name: gym.advance, input: {by: 1s}, result: {now: '2026-01-05T09:00:30.000Z'}}
      - {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: First.}, {at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: Second.}]}
      - &c13 {name: gym.link, input: {from: Mara, to: Ivo, hold: true}, result: {fault: 2}}
      - &c14 {name: gym.write, input: {who: Mara, to: Ivo, text: I will wait for you at the bridge.}, result: {letter: 1}}
      - &c15 {name: gym.advance, input: {by: 1d}, result: {now: '2026-01-06T09:00:30.000Z'}}
      - &c16 {name: gym.letters, input: {who: Ivo}, result: []}
      - &c17 {name: gym.heal, input: {fault: 2}, result: {}}
      - &c18 {name: gym.letters, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:30.000Z', from: Mara, id: 1, text: I will wait for you at the bridge.}]}
      - &c19 {name: gym.link, input: {from: Mara, to: Ivo, disable: true}, result: {fault: 3}}
      - &c20 {name: gym.speak, input: {who: Mara, text: Lost.}, result: {place: Footbridge}}
      - &c21 {name: gym.heal, input: {fault: 3}, result: {}}
      - &c22 {name: gym.speak, input: {who: Mara, text: Found.}, result: {place: Footbridge}}
      - &c23 {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-06T09:00:30.000Z', from: Mara, place: Footbridge, text: Found.}]}
    expected:
      output:
        checks:
          - &c24 {name: A fault on one direction leaves the other alone, passed: true}
          - &c25 {name: 'Delayed speech is not early, and is not overtaken', passed: true}
          - {name: It arrives on time and in order, passed: true}
          - &c26 {name: A held letter does not arrive, passed: true}
          - &c27 {name: 'It arrives once, on release', passed: true}
          - &c28 {name: Dropped speech stays lost once the link is up, passed: true}
  - name: "a later remark overtakes a delayed one (recorded de5aee6b)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12,
      {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: Second.}, {at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: First.}]},
      *c13, *c14, *c15, *c16, *c17, *c18, *c19, *c20, *c21, *c22, *c23]
    expected:
      output:
        checks: [*c24, *c25,
          {name: It arrives on time and in order, passed: false, saw: Second. First.},
          *c26, *c27, *c28]
