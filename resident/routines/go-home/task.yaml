contract:
  name: go-home
  kind: effector
  description: Leave the town, and go home to the hearth.
  input_schema:  # generated
    type: object
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.leave]
cases:
  - name: retires the session
    input: {}
    calls:
      - name: world.leave
        input: {}
        result: &answer1 {session: 2, place: Footbridge}
    expected: {output: *answer1}
  - name: refused without a session
    input: {}
    calls:
      - {name: world.leave, input: {}, error: {code: no_session}}
    expected: {status: failed, code: no_session}
  - name: refused when a later session is open
    input: {}
    calls:
      - {name: world.leave, input: {}, error: {code: wrong_session}}
    expected: {status: failed, code: wrong_session}
