contract:
  name: answer-access
  kind: effector
  description: Admit someone to a place that you control, deny a request, or revoke an admission.
  input_schema:  # generated
    type: object
    properties: {how: {enum: [admit, deny, revoke]}, place: {type: string}, actor: {type: string}}
    required: [how, place, actor]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.admit, world.deny, world.revoke]
cases:
  - name: admit
    input: {how: admit, place: Studio, actor: Mara}
    calls:
      - name: world.admit
        input: {place: Studio, actor: Mara}
        result: &answer1 {place: Studio, actor: Mara, status: admitted}
    expected: {output: *answer1}
  - name: deny
    input: {how: deny, place: Studio, actor: Mara}
    calls:
      - name: world.deny
        input: {place: Studio, actor: Mara}
        result: &answer2 {place: Studio, actor: Mara, status: denied}
    expected: {output: *answer2}
  - name: revoke
    input: {how: revoke, place: Studio, actor: Mara}
    calls:
      - name: world.revoke
        input: {place: Studio, actor: Mara}
        result: &answer3 {place: Studio, actor: Mara, status: revoked}
    expected: {output: *answer3}
  - name: refused at another's place
    input: {how: admit, place: Studio, actor: Mara}
    calls:
      - {name: world.admit, input: {place: Studio, actor: Mara}, error: {code: not_controller}}
    expected: {status: failed, code: not_controller}
  - name: refused without a request
    input: {how: deny, place: Studio, actor: Mara}
    calls:
      - {name: world.deny, input: {place: Studio, actor: Mara}, error: {code: no_request}}
    expected: {status: failed, code: no_request}
