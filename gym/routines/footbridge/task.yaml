# The people, places and words are invented for this episode.
contract:
  name: footbridge
  description: An episode. Speech reaches those at the same place and nobody else, as two neighbours part and meet.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.town, gym.actor, gym.resident, gym.speak, gym.move, gym.hear, gym.heard, gym.scene, gym.advance]
  uses: [listener, move, speak]
cases:
  - name: the town keeps its rules
    origin: recorded
    input: {}
    calls:
      - &town {name: gym.town, input: {routes: [[Willow Court, Footbridge]]}, result: {}}
      - &actor {name: gym.actor, input: {name: Mara, at: Willow Court}, result: {}}
      - &resident {name: gym.resident, input: {name: Ivo, at: Willow Court, mind: "routine:listener"}, result: {}}
      - &say1 {name: gym.speak, input: {who: Mara, text: "Is anyone here?"}, result: {}}
      - &wait1 {name: gym.advance, input: {by: 1m}, result: {now: 2026-01-05T09:01:00.000Z}}
      - &ivo1
        name: gym.heard
        input: {who: Ivo}
        result: [{from: Mara, place: Willow Court, text: "Is anyone here?", at: 2026-01-05T09:00:00.000Z}]
      - &mara1
        name: gym.hear
        input: {who: Mara}
        result: [{from: Ivo, place: Willow Court, text: "I hear you, Mara.", at: 2026-01-05T09:00:05.000Z}]
      - &say2 {name: gym.speak, input: {who: Mara, text: "Go on to the Footbridge."}, result: {}}
      - &wait2 {name: gym.advance, input: {by: 1m}, result: {now: 2026-01-05T09:02:00.000Z}}
      - &ivo2
        name: gym.heard
        input: {who: Ivo}
        result: [{from: Mara, place: Willow Court, text: "Go on to the Footbridge.", at: 2026-01-05T09:01:00.000Z}]
      - &mara2 {name: gym.hear, input: {who: Mara}, result: []}
      - &scene {name: gym.scene, input: {who: Ivo}, result: {place: Footbridge, present: [], routes: [Willow Court]}}
      - &say3 {name: gym.speak, input: {who: Mara, text: "Can you still hear me?"}, result: {}}
      - &wait3 {name: gym.advance, input: {by: 1m}, result: {now: 2026-01-05T09:03:00.000Z}}
      - &ivo3 {name: gym.heard, input: {who: Ivo}, result: []}
      - &mara3 {name: gym.hear, input: {who: Mara}, result: []}
      - &follow {name: gym.move, input: {who: Mara, to: Footbridge}, result: {}}
      - &say4 {name: gym.speak, input: {who: Mara, text: "And now?"}, result: {}}
      - &wait4 {name: gym.advance, input: {by: 1m}, result: {now: 2026-01-05T09:04:00.000Z}}
      - &ivo4
        name: gym.heard
        input: {who: Ivo}
        result: [{from: Mara, place: Footbridge, text: "And now?", at: 2026-01-05T09:03:00.000Z}]
      - &mara4
        name: gym.hear
        input: {who: Mara}
        result: [{from: Ivo, place: Footbridge, text: "I hear you, Mara.", at: 2026-01-05T09:03:05.000Z}]
    expected:
      output:
        checks:
          - &check1 {name: Ivo hears Mara at Willow Court, passed: true}
          - &check2 {name: Ivo answers, passed: true}
          - &check3 {name: Ivo walks to the Footbridge, passed: true}
          - &check4 {name: Speech left behind does not reach Ivo, passed: true}
          - &check5 {name: Ivo hears Mara again once she follows, passed: true}
          - &check6 {name: Ivo answers at the Footbridge, passed: true}

  - name: the town lets speech leak to another place
    input: {}
    calls:
      - *town
      - *actor
      - *resident
      - *say1
      - *wait1
      - *ivo1
      - *mara1
      - *say2
      - *wait2
      - *ivo2
      - *mara2
      - *scene
      - *say3
      - *wait3
      - name: gym.heard
        input: {who: Ivo}
        result: &leak
          - {from: Mara, place: Willow Court, text: "Can you still hear me?", at: 2026-01-05T09:02:00.000Z}
      - *mara3
      - *follow
      - *say4
      - *wait4
      - *ivo4
      - *mara4
    expected:
      output:
        checks:
          - *check1
          - *check2
          - *check3
          - {name: Speech left behind does not reach Ivo, passed: false, saw: *leak}
          - *check5
          - *check6
