contract:
  name: make
  kind: effector
  description: Make an object by a recipe, from the materials here.
  input_schema:  # generated
    type: object
    properties: {recipe: {type: string}, name: {type: string}}
    required: [recipe]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.make]
cases:
  - name: makes one
    input: {recipe: clay cup}
    calls:
      - name: world.make
        input: {recipe: clay cup}
        result: &answer1 {id: 1, name: clay cup, recipe: clay cup, maker: Mara, custodian: Mara, place: null, stoop: null, revision: 1}
    expected: {output: *answer1}
  - name: refused without a recipe
    input: {recipe: clay cup}
    calls:
      - {name: world.make, input: {recipe: clay cup}, error: {code: unknown_recipe}}
    expected: {status: failed, code: unknown_recipe}
  - name: refused when the pool is low
    input: {recipe: clay cup}
    calls:
      - {name: world.make, input: {recipe: clay cup}, error: {code: not_enough_material}}
    expected: {status: failed, code: not_enough_material}
