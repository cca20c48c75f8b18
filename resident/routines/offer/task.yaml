contract:
  name: offer
  kind: effector
  description: Offer someone here one of your objects for one of theirs.
  input_schema:  # generated
    type: object
    properties: {to: {type: string}, offered: {type: integer}, wanted: {type: integer}}
    required: [to, offered, wanted]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.offer]
cases:
  - name: opens an exchange
    input: {to: Ivo, offered: 2, wanted: 3}
    calls:
      - name: world.offer
        input: {to: Ivo, offered: 2, wanted: 3}
        result: &answer1 {id: 1, proposer: Mara, recipient: Ivo, offered: 2, wanted: 3, status: open}
    expected: {output: *answer1}
  - name: refused when the other has gone
    input: {to: Ivo, offered: 2, wanted: 3}
    calls:
      - {name: world.offer, input: {to: Ivo, offered: 2, wanted: 3}, error: {code: not_together}}
    expected: {status: failed, code: not_together}
  - name: refused when an object has changed hands
    input: {to: Ivo, offered: 2, wanted: 3}
    calls:
      - {name: world.offer, input: {to: Ivo, offered: 2, wanted: 3}, error: {code: not_custodian}}
    expected: {status: failed, code: not_custodian}
