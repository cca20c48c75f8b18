contract:
  name: federated-journey
  kind: episode
  description: >-
    A resident leaves one town, is killed before the other exists, and arrives there exactly once.
    Its people, places and words are invented.
  input_schema: {type: object, additionalProperties: false}
  output_schema: {type: object, required: [checks]}
  capabilities: [gym.activations, gym.crash, gym.federation, gym.history, gym.resident, gym.standing, gym.start-town, gym.travels, gym.wake]
  uses: [move, speak, travel]
# `gym record` writes these, from the real town and from misbehaviours.yaml.
cases:
  - name: "the real town (recorded bfedac63)"
    origin: "recorded"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls:
      - &c1 {name: gym.federation, input: {towns: [{plan: {name: Willowmere, routes: [[Ferry Steps, Willow Court]]}, hub: Ferry Steps}, {plan: {name: Northport, routes: [[Pearl Quay, Ropewalk]]}, hub: Pearl Quay, later: true}]}, result: {}}
      - &c2 {name: gym.resident, input: {name: Mara, at: Ferry Steps, script: [{choice: read, source: towns}, {choice: act, action: travel, input: {to: Northport}}], recast: true}, result: {scripted: true}}
      - &c3 {name: gym.crash, input: {who: Mara, at: after-checkpoint, 'on': depart}, result: {}}
      - &c4 {name: gym.wake, input: {who: [Mara]}, result: {}}
      - &c5 {name: gym.activations, input: {who: Mara}, result: [{action: travel, at: '2026-01-05T09:00:00.000Z', began: 1, choice: act, ended: 2, letters: [], outcome: done, read: towns, why: [prompt]}]}
      - &c6 {name: gym.travels, input: {}, result: {directory: {server_errors: 0, signed: {/directory/depart: 1, /directory/start: 1}, travels: [{destination: Northport, source: Willowmere, status: departed, travel: 233db731d68b20c3db3ab916e1cfc011, traveller: Mara}], unsigned: 0, whereabouts: {Mara: null}}, towns: {Northport: null, Willowmere: {arrivals: 0, departures: 1, handoffs: [{status: traveling, travel: 233db731d68b20c3db3ab916e1cfc011}], off_clock_rows: 0, server_errors: 0, sessions: [], signed: {/session: 1, /travel/depart: 1}, unsigned: 0}}}}
      - &c7 {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: null, queued: null, sources: [], turns: 2}}
      - &c8 {name: gym.history, input: {who: Mara}, result: {crashes: [after-checkpoint], model_calls: 0, offers: []}}
      - &c9 {name: gym.start-town, input: {name: Northport}, result: {}}
      - &c10 {name: gym.travels, input: {}, result: {directory: {server_errors: 0, signed: {/directory/arrive: 1, /directory/depart: 1, /directory/start: 1}, travels: [{destination: Northport, source: Willowmere, status: arrived, travel: 233db731d68b20c3db3ab916e1cfc011, traveller: Mara}], unsigned: 0, whereabouts: {Mara: Northport}}, towns: {Northport: {arrivals: 1, departures: 0, handoffs: [{status: arrived, travel: 233db731d68b20c3db3ab916e1cfc011}], off_clock_rows: 0, server_errors: 0, sessions: [Mara], signed: {/travel/arrive: 1}, unsigned: 0}, Willowmere: {arrivals: 0, departures: 1, handoffs: [{status: traveling, travel: 233db731d68b20c3db3ab916e1cfc011}], off_clock_rows: 0, server_errors: 0, sessions: [], signed: {/session: 1, /travel/depart: 1}, unsigned: 0}}}}
      - {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Pearl Quay, queued: null, sources: [recall, measure, places, travel, towns], turns: 2}}
      - *c8
      - {name: gym.activations, input: {who: Mara}, result: []}
    expected:
      output:
        checks:
          - &c11 {name: She has exactly one session, passed: true}
          - &c12 {name: 'No node fails, or takes an unsigned command', passed: true}
          - &c13 {name: Every row of both towns is on the controlled clock, passed: true}
          - {name: Her mind is not asked again, passed: true}
          - &c14 {name: 'She is killed after she has left, and before the destination exists', passed: true}
          - &c15 {name: One travel ID keys three records, passed: true}
          - &c16 {name: There is one departure and one arrival, passed: true}
          - &c17 {name: 'She, the destination and the directory agree on where she is', passed: true}
          - &c18 {name: She signs at both towns, passed: true}
          - &c19 {name: 'The towns sign the start, the departure and the arrival', passed: true}
  - name: "the new host asks her mind again (recorded 7b98ab85)"
    origin: "interpretation"
    input: {}
    now: "2026-01-05T09:00:00.000Z"
    seed: 126184168573072
    calls: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10,
      {name: gym.standing, input: {who: Mara}, result: {appointment: null, place: Pearl Quay, queued: null, sources: [recall, measure, places, travel, towns], turns: 3}},
      *c8]
    expected:
      output:
        checks: [*c11, *c12, *c13,
          {name: Her mind is not asked again, passed: false, saw: {before: {appointment: null, place: null, queued: null, sources: [], turns: 2}, after: {appointment: null, place: Pearl Quay, queued: null, sources: [recall, measure, places, travel, towns], turns: 3}, history: {crashes: [after-checkpoint], model_calls: 0, offers: []}}},
          *c14, *c15, *c16, *c17, *c18, *c19]
