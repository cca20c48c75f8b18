contract:
  name: take-from-stoop
  kind: effector
  description: Take another's entry from a stoop here, or withdraw your own.
  input_schema:  # generated
    type: object
    properties: {how: {enum: [take, withdraw]}, entry: {type: integer}}
    required: [how, entry]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.take, world.withdraw]
cases:
  - name: take
    input: {how: take, entry: 1}
    calls:
      - name: world.take
        input: {entry: 1}
        result: &answer1 {id: 1, stoop: Step, left_by: Mara, status: taken}
    expected: {output: *answer1}
  - name: withdraw
    input: {how: withdraw, entry: 1}
    calls:
      - name: world.withdraw
        input: {entry: 1}
        result: &answer2 {id: 1, stoop: Step, left_by: Mara, status: withdrawn}
    expected: {output: *answer2}
  - name: refused once it is gone
    input: {how: take, entry: 1}
    calls:
      - {name: world.take, input: {entry: 1}, error: {code: entry_gone}}
    expected: {status: failed, code: entry_gone}
  - name: refused for another's entry
    input: {how: withdraw, entry: 1}
    calls:
      - {name: world.withdraw, input: {entry: 1}, error: {code: wrong_party}}
    expected: {status: failed, code: wrong_party}
