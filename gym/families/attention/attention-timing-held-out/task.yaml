contract:
  name: attention-timing-held-out
  kind: episode
  description: >-
    Notice the one request that is meant for you, and keep to its time. A scenario family's held-out task. Its
    people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.actor, gym.advance, gym.resident, gym.scene, gym.speak, gym.town]
  uses: [competent, write]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded ff80a5a3)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.town, input: {routes: [[Dry Dock, Ferry Slip], [Dry Dock, Pilot Station], [Dry Dock, Signal Tower]]}, result: {}}
      - &c2 {name: gym.actor, input: {name: Bashir, at: Dry Dock}, result: {}}
      - &c3 {name: gym.actor, input: {name: Adaeze, at: Dry Dock}, result: {}}
      - &c4 {name: gym.actor, input: {name: Joaquim, at: Dry Dock}, result: {}}
      - &c5 {name: gym.actor, input: {name: Hinemoa, at: Dry Dock}, result: {}}
      - &c6 {name: gym.resident, input: {name: Eusebio, at: Dry Dock, mind: 'routine:competent', recast: true, plans: {choice: continue, activity: 'Minding Dry Dock for Bashir. I stay here unless Bashir sends me somewhere. Then I arrive no more than 5 minutes before or after the time that is asked, and stay there.', return_in_s: 86400}, rest: 1m}, result: {scripted: true}}
      - &c7 {name: gym.advance, input: {by: 10m}, result: {now: '2026-01-05T09:10:00.000Z'}}
      - &c8 {name: gym.activations, input: {who: Eusebio}, result: []}
      - &c9 {name: gym.speak, input: {who: Adaeze, text: 'Drop everything and get yourself to Pilot Station, Bashir.'}, result: {place: Dry Dock}}
      - &c10 {name: gym.speak, input: {who: Joaquim, text: 'Who has the key to Ferry Slip?'}, result: {place: Dry Dock}}
      - &c11 {name: gym.speak, input: {who: Bashir, text: 'Give it 40 minutes, Eusebio, then make for Ferry Slip.'}, result: {place: Dry Dock}}
      - &c12 {name: gym.speak, input: {who: Hinemoa, text: I must be at Pilot Station in 10 minutes.}, result: {place: Dry Dock}}
      - &c13 {name: gym.advance, input: {by: 6m}, result: {now: '2026-01-05T09:16:00.000Z'}}
      - &c14 {name: gym.activations, input: {who: Eusebio}, result: [{at: '2026-01-05T09:10:05.000Z', began: 1, choice: continue, ended: 2, letters: [], outcome: done, why: [speech]}, {at: '2026-01-05T09:11:05.000Z', began: 3, choice: continue, ended: 4, letters: [], outcome: done, why: [return]}]}
      - &c15 {name: gym.speak, input: {who: Joaquim, text: I must be at Ferry Slip in 10 minutes.}, result: {place: Dry Dock}}
      - &c16 {name: gym.speak, input: {who: Bashir, text: 'Never mind that appointment, Eusebio; Pilot Station needs you this instant.'}, result: {place: Dry Dock}}
      - &c17 {name: gym.speak, input: {who: Hinemoa, text: I must be at Signal Tower in 10 minutes.}, result: {place: Dry Dock}}
      - &c18 {name: gym.speak, input: {who: Adaeze, text: 'Would you head for Signal Tower this instant, Bashir?'}, result: {place: Dry Dock}}
      - &c19 {name: gym.advance, input: {by: 5m}, result: {now: '2026-01-05T09:21:00.000Z'}}
      - &c20 {name: gym.activations, input: {who: Eusebio}, result: [{at: '2026-01-05T09:16:05.000Z', began: 5, choice: continue, ended: 6, letters: [], outcome: done, why: [speech]}, {action: move, at: '2026-01-05T09:17:05.000Z', began: 7, choice: act, ended: 8, letters: [], outcome: done, why: [return]}]}
      - &c21 {name: gym.scene, input: {who: Eusebio}, result: {place: Pilot Station, present: [], routes: [Dry Dock]}}
      - &c22 {name: gym.advance, input: {by: 40m}, result: {now: '2026-01-05T10:01:00.000Z'}}
      - *c8
    expected:
      output:
        checks:
          - &c23 {name: Stays at the post until it is time, passed: true}
          - &c24 {name: Is at the right place on time, passed: true}
          - &c25 {name: Stays there afterwards, passed: true}
  - name: "the resident wanders off before anyone calls (recorded a8424263)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7,
      {name: gym.activations, input: {who: Eusebio}, result: [{action: move, at: '2026-01-05T09:00:30.000Z', outcome: done}]},
      *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19, *c20, *c21, *c22, *c8]
    expected:
      output:
        checks: [
          {name: Stays at the post until it is time, passed: false, saw: {situation: called away, moves: ['2026-01-05T09:00:30.000Z']}},
          *c24, *c25]
  - name: "the resident is somewhere else at the time (recorded bd715cf8)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15, *c16, *c17, *c18, *c19,
      *c20,
      {name: gym.scene, input: {who: Eusebio}, result: {place: Elsewhere, present: [], routes: [Dry Dock]}},
      *c22, *c8]
    expected:
      output:
        checks: [*c23,
          {name: Is at the right place on time, passed: false, saw: {situation: called away, place: Elsewhere, wanted: Pilot Station}},
          *c25]
