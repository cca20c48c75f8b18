contract:
  name: pick-up
  kind: effector
  description: Pick up an object that lies here.
  input_schema:  # generated
    type: object
    properties: {object: {type: integer}}
    required: [object]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.pick-up]
cases:
  - name: takes it
    input: {object: 1}
    calls:
      - name: world.pick-up
        input: {object: 1}
        result: &answer1 {id: 1, name: clay cup, recipe: clay cup, maker: Mara, custodian: Ivo, place: null, stoop: null, revision: 3}
    expected: {output: *answer1}
  - name: refused when it lies elsewhere
    input: {object: 1}
    calls:
      - {name: world.pick-up, input: {object: 1}, error: {code: not_here}}
    expected: {status: failed, code: not_here}
