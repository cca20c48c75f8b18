contract:
  name: write
  kind: effector
  description: Send a private letter to anyone in the town.
  input_schema:  # generated
    type: object
    properties: {to: {type: string}, text: {type: string}}
    required: [to, text]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.write]
cases:
  - name: sends the letter once
    input: {to: Ivo, text: Come on Tuesday.}
    calls:
      - name: world.write
        input: {to: Ivo, text: Come on Tuesday.}
        result: &answer1 {letter: 1}
    expected: {output: *answer1}
  - name: refused for a stranger
    input: {to: Ivo, text: Come on Tuesday.}
    calls:
      - {name: world.write, input: {to: Ivo, text: Come on Tuesday.}, error: {code: unknown_actor}}
    expected: {status: failed, code: unknown_actor}
  - name: refused in a town without letters
    input: {to: Ivo, text: Come on Tuesday.}
    calls:
      - {name: world.write, input: {to: Ivo, text: Come on Tuesday.}, error: {code: not_offered}}
    expected: {status: failed, code: not_offered}
