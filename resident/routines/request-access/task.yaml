contract:
  name: request-access
  kind: effector
  description: Ask to be let into a place that takes requests.
  input_schema:  # generated
    type: object
    properties: {place: {type: string}}
    required: [place]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.request-access]
cases:
  - name: asks once
    input: {place: Studio}
    calls:
      - name: world.request-access
        input: {place: Studio}
        result: &answer1 {place: Studio, actor: Mara, status: requested}
    expected: {output: *answer1}
  - name: refused where no requests are taken
    input: {place: Studio}
    calls:
      - {name: world.request-access, input: {place: Studio}, error: {code: not_requestable}}
    expected: {status: failed, code: not_requestable}
  - name: refused while a request waits
    input: {place: Studio}
    calls:
      - {name: world.request-access, input: {place: Studio}, error: {code: already_requested}}
    expected: {status: failed, code: already_requested}
