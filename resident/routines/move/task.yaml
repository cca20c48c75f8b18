contract:
  name: move
  kind: effector
  description: Take one hop along a route.
  input_schema:  # generated
    type: object
    properties: {to: {type: string}}
    required: [to]
    additionalProperties: false
  output_schema: {type: object, properties: {place: {type: string}}, required: [place]}
  capabilities: [world.move]
cases:
  - name: takes one hop
    input: {to: Footbridge}
    calls:
      - {name: world.move, input: {to: Footbridge}, result: {session: 2, place: Footbridge}}
    expected: {output: {place: Footbridge}}
  - name: is already there
    input: {to: Willow Court}
    calls:
      - {name: world.move, input: {to: Willow Court}, error: {code: already_there, message: Ivo is already there.}}
    expected: {status: not_applicable}
  - name: refused where no route leads, and tries no other way
    input: {to: Market Hall}
    calls:
      - {name: world.move, input: {to: Market Hall}, error: {code: no_route, message: No route leads there.}}
    expected: {status: failed, code: no_route, message: No route leads there.}
  - name: refused for a place that does not exist
    input: {to: Atlantis}
    calls:
      - {name: world.move, input: {to: Atlantis}, error: {code: unknown_place, message: There is no such place.}}
    expected: {status: failed, code: unknown_place}
  - name: refused without a session
    input: {to: Footbridge}
    calls:
      - {name: world.move, input: {to: Footbridge}, error: {code: no_session, message: Ivo is not in the town.}}
    expected: {status: failed, code: no_session}
