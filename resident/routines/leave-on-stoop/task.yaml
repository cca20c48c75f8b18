contract:
  name: leave-on-stoop
  kind: effector
  description: Leave an object on a stoop here, for anyone to take.
  input_schema:  # generated
    type: object
    properties: {stoop: {type: string}, object: {type: integer}}
    required: [stoop, object]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.leave-on-stoop]
cases:
  - name: leaves it
    input: {stoop: Step, object: 1}
    calls:
      - name: world.leave-on-stoop
        input: {stoop: Step, object: 1}
        result: &answer1 {id: 1, stoop: Step, left_by: Mara, status: left}
    expected: {output: *answer1}
  - name: refused when the stoop is full
    input: {stoop: Step, object: 1}
    calls:
      - {name: world.leave-on-stoop, input: {stoop: Step, object: 1}, error: {code: stoop_full}}
    expected: {status: failed, code: stoop_full}
  - name: refused for a stoop elsewhere
    input: {stoop: Step, object: 1}
    calls:
      - {name: world.leave-on-stoop, input: {stoop: Step, object: 1}, error: {code: not_here}}
    expected: {status: failed, code: not_here}
