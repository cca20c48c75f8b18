contract:
  name: give
  kind: effector
  description: Give an object that you carry to someone here.
  input_schema:  # generated
    type: object
    properties: {object: {type: integer}, to: {type: string}}
    required: [object, to]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.give]
cases:
  - name: hands it over
    input: {object: 1, to: Ivo}
    calls:
      - name: world.give
        input: {object: 1, to: Ivo}
        result: &answer1 {id: 1, name: clay cup, recipe: clay cup, maker: Mara, custodian: Ivo, place: null, stoop: null, revision: 2}
    expected: {output: *answer1}
  - name: refused when the other has gone
    input: {object: 1, to: Ivo}
    calls:
      - {name: world.give, input: {object: 1, to: Ivo}, error: {code: not_together}}
    expected: {status: failed, code: not_together}
  - name: refused for another's object
    input: {object: 1, to: Ivo}
    calls:
      - {name: world.give, input: {object: 1, to: Ivo}, error: {code: not_custodian}}
    expected: {status: failed, code: not_custodian}
