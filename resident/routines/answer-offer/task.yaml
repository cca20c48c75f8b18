contract:
  name: answer-offer
  kind: effector
  description: Accept or decline an exchange that is offered to you, or cancel your own.
  input_schema:  # generated
    type: object
    properties: {how: {enum: [accept, decline, cancel]}, exchange: {type: integer}}
    required: [how, exchange]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.accept, world.decline, world.cancel]
cases:
  - name: accept
    input: {how: accept, exchange: 1}
    calls:
      - name: world.accept
        input: {exchange: 1}
        result: &answer1 {id: 1, proposer: Mara, recipient: Ivo, offered: 2, wanted: 3, status: completed}
    expected: {output: *answer1}
  - name: decline
    input: {how: decline, exchange: 1}
    calls:
      - name: world.decline
        input: {exchange: 1}
        result: &answer2 {id: 1, proposer: Mara, recipient: Ivo, offered: 2, wanted: 3, status: declined}
    expected: {output: *answer2}
  - name: cancel
    input: {how: cancel, exchange: 1}
    calls:
      - name: world.cancel
        input: {exchange: 1}
        result: &answer3 {id: 1, proposer: Mara, recipient: Ivo, offered: 2, wanted: 3, status: cancelled}
    expected: {output: *answer3}
  - name: refused once it is closed
    input: {how: accept, exchange: 1}
    calls:
      - {name: world.accept, input: {exchange: 1}, error: {code: exchange_closed}}
    expected: {status: failed, code: exchange_closed}
  - name: refused for the other side's move
    input: {how: cancel, exchange: 1}
    calls:
      - {name: world.cancel, input: {exchange: 1}, error: {code: wrong_party}}
    expected: {status: failed, code: wrong_party}
