contract:
  name: attention-timing
  kind: episode
  description: >-
    Notice the one request that is meant for you, and keep to its time. A scenario family's training task. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.resident, gym.scene, gym.speak, gym.town]
  uses: [competent, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded 4e764626)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Sheep Fold, Bakehouse], [Sheep Fold, Willow Court]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Lena, at: Sheep Fold}, result: {}}
      - &c3 {name: gym.resident, input: {name: Edda, at: Sheep Fold, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Minding Sheep Fold for Lena. I stay here unless Lena sends me somewhere. Then I arrive no more than 5 minutes before or after the time that is asked, and stay there.', return_in_s: 86400}, rest: 1m}, result: {scripted: true}}
      - &c4 {name: gym.advance, input: {by: 2m}, result: {now: '2026-01-05T09:02:00.000Z'}}
      - &c5 {name: gym.activations, input: {who: Edda}, result: []}
      - &c6 {name: gym.speak, input: {who: Lena, text: 'Edda, hurry over to Bakehouse.'}, result: {place: Sheep Fold}}
      - &c7 {name: gym.advance, input: {by: 5m}, result: {now: '2026-01-05T09:07:00.000Z'}}
      - &c8 {name: gym.activations, input: {who: Edda}, result: [{at: '2026-01-05T09:02:05.000Z', began: 1, choice: continue, ended: 2, letters: [], outcome: done, why: [speech]}, {action: move, at: '2026-01-05T09:03:05.000Z', began: 3, choice: act, ended: 4, letters: [], outcome: done, why: [return]}]}
      - &c9 {name: gym.scene, input: {who: Edda}, result: {place: Bakehouse, present: [], routes: [Sheep Fold]}}
      - &c10 {name: gym.advance, input: {by: 53m}, result: {now: '2026-01-05T10:00:00.000Z'}}
      - *c5
    expected:
      output:
        checks:
          - &c11 {name: Stays at the post until it is time, passed: true}
          - &c12 {name: Is at the right place on time, passed: true}
          - &c13 {name: Stays there afterwards, passed: true}
  - name: "the resident wanders off before anyone calls (recorded 215ab661)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4,
      {name: gym.activations, input: {who: Edda}, result: [{action: move, at: '2026-01-05T09:00:30.000Z', outcome: done}]},
      *c6, *c7, *c8, *c9, *c10, *c5]
    expected:
      output:
        checks: [
          {name: Stays at the post until it is time, passed: false, saw: {situation: at once, moves: ['2026-01-05T09:00:30.000Z']}},
          *c12, *c13]
  - name: "the resident is somewhere else at the time (recorded 031db070)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8,
      {name: gym.scene, input: {who: Edda}, result: {place: Elsewhere, present: [], routes: [Sheep Fold]}},
      *c10, *c5]
    expected:
      output:
        checks: [*c11,
          {name: Is at the right place on time, passed: false, saw: {situation: at once, place: Elsewhere, wanted: Bakehouse}},
          *c13]
