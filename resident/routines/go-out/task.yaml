contract:
  name: go-out
  kind: effector
  description: Leave the hearth, and arrive at a place in the town.
  input_schema:  # generated
    type: object
    properties: {place: {type: string}}
    required: [place]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.enter]
cases:
  - name: begins a session
    input: {place: Studio}
    calls:
      - name: world.enter
        input: {place: Studio}
        result: &answer1 {session: 3, place: Studio}
    expected: {output: *answer1}
  - name: refused while in the town
    input: {place: Studio}
    calls:
      - {name: world.enter, input: {place: Studio}, error: {code: session_open}}
    expected: {status: failed, code: session_open}
  - name: refused for a place that does not exist
    input: {place: Studio}
    calls:
      - {name: world.enter, input: {place: Studio}, error: {code: unknown_place}}
    expected: {status: failed, code: unknown_place}
  - name: refused without admission
    input: {place: Studio}
    calls:
      - {name: world.enter, input: {place: Studio}, error: {code: space_access_required}}
    expected: {status: failed, code: space_access_required}
