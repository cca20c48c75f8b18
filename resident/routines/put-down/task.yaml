contract:
  name: put-down
  kind: effector
  description: Put down an object that you carry.
  input_schema:  # generated
    type: object
    properties: {object: {type: integer}}
    required: [object]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.put-down]
cases:
  - name: leaves it here
    input: {object: 1}
    calls:
      - name: world.put-down
        input: {object: 1}
        result: &answer1 {id: 1, name: clay cup, recipe: clay cup, maker: Mara, custodian: null, place: Court, stoop: null, revision: 2}
    expected: {output: *answer1}
  - name: refused for another's object
    input: {object: 1}
    calls:
      - {name: world.put-down, input: {object: 1}, error: {code: not_custodian}}
    expected: {status: failed, code: not_custodian}
