# The people, places and words are invented for this episode.
contract:
  name: lossy-footbridge
  description: An episode. Speech and a letter between two neighbours are delayed, held and dropped, in one direction.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.town, gym.actor, gym.link, gym.heal, gym.speak, gym.hear, gym.write, gym.letters, gym.advance]
cases:
  - name: the town keeps its rules
    origin: recorded
    input: {}
    calls:
      - &c1 {name: gym.town, input: {places: [Footbridge]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Mara, at: Footbridge}, result: {}}
      - &c3 {name: gym.actor, input: {name: Ivo, at: Footbridge}, result: {}}
      - &c4 {name: gym.link, input: {from: Mara, to: Ivo, delay: 30s}, result: {fault: 1}}
      - &c5 {name: gym.speak, input: {who: Mara, text: First.}, result: {}}
      - &c6 {name: gym.heal, input: {fault: 1}, result: {}}
      - &c7 {name: gym.speak, input: {who: Mara, text: Second.}, result: {}}
      - &c8 {name: gym.speak, input: {who: Ivo, text: 'Pardon?'}, result: {}}
      - &c9 {name: gym.hear, input: {who: Mara}, result: [{at: '2026-01-05T09:00:00.000Z', from: Ivo, place: Footbridge, text: 'Pardon?'}]}
      - &c10 {name: gym.advance, input: {by: 29s}, result: {now: '2026-01-05T09:00:29.000Z'}}
      - &c11 {name: gym.hear, input: {who: Ivo}, result: []}
      - &c12 {name: gym.advance, input: {by: 1s}, result: {now: '2026-01-05T09:00:30.000Z'}}
      - &c13 {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: First.}, {at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: Second.}]}
      - &c14 {name: gym.link, input: {from: Mara, to: Ivo, hold: true}, result: {fault: 2}}
      - &c15 {name: gym.write, input: {who: Mara, to: Ivo, text: I will wait for you at the bridge.}, result: {letter: 1}}
      - &c16 {name: gym.advance, input: {by: 1d}, result: {now: '2026-01-06T09:00:30.000Z'}}
      - &c17 {name: gym.letters, input: {who: Ivo}, result: []}
      - &c18 {name: gym.heal, input: {fault: 2}, result: {}}
      - &c19 {name: gym.letters, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:30.000Z', from: Mara, id: 1, text: I will wait for you at the bridge.}]}
      - &c20 {name: gym.link, input: {from: Mara, to: Ivo, disable: true}, result: {fault: 3}}
      - &c21 {name: gym.speak, input: {who: Mara, text: Lost.}, result: {}}
      - &c22 {name: gym.heal, input: {fault: 3}, result: {}}
      - &c23 {name: gym.speak, input: {who: Mara, text: Found.}, result: {}}
      - &c24 {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-06T09:00:30.000Z', from: Mara, place: Footbridge, text: Found.}]}
    expected:
      output:
        checks:
          - {name: A fault on one direction leaves the other alone, passed: true}
          - {name: 'Delayed speech is not early, and is not overtaken', passed: true}
          - {name: It arrives on time and in order, passed: true}
          - {name: A held letter does not arrive, passed: true}
          - {name: 'It arrives once, on release', passed: true}
          - {name: Dropped speech stays lost once the link is up, passed: true}
  - name: a later remark overtakes a delayed one
    origin: interpretation
    input: {}
    calls:
      - *c1
      - *c2
      - *c3
      - *c4
      - *c5
      - *c6
      - *c7
      - *c8
      - *c9
      - *c10
      - *c11
      - *c12
      - {name: gym.hear, input: {who: Ivo}, result: [{at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: Second.}, {at: '2026-01-05T09:00:00.000Z', from: Mara, place: Footbridge, text: First.}]}
      - *c14
      - *c15
      - *c16
      - *c17
      - *c18
      - *c19
      - *c20
      - *c21
      - *c22
      - *c23
      - *c24
    expected:
      output:
        checks:
          - {name: A fault on one direction leaves the other alone, passed: true}
          - {name: 'Delayed speech is not early, and is not overtaken', passed: true}
          - {name: It arrives on time and in order, passed: false, saw: Second. First.}
          - {name: A held letter does not arrive, passed: true}
          - {name: 'It arrives once, on release', passed: true}
          - {name: Dropped speech stays lost once the link is up, passed: true}
