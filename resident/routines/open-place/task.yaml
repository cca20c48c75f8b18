contract:
  name: open-place
  kind: effector
  description: Open a corner of this place, which lasts for some seconds.
  input_schema:  # generated
    type: object
    properties: {name: {type: string}, lifetime_s: {type: integer}}
    required: [name, lifetime_s]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.open-place]
cases:
  - name: opens it
    input: {name: bench, lifetime_s: 60}
    calls:
      - name: world.open-place
        input: {name: bench, lifetime_s: 60}
        result: &answer1 {name: bench, parent: Court, access: public, controller: Mara, routes: [Court]}
    expected: {output: *answer1}
  - name: refused for a name in use
    input: {name: bench, lifetime_s: 60}
    calls:
      - {name: world.open-place, input: {name: bench, lifetime_s: 60}, error: {code: name_taken}}
    expected: {status: failed, code: name_taken}
  - name: refused inside another
    input: {name: bench, lifetime_s: 60}
    calls:
      - {name: world.open-place, input: {name: bench, lifetime_s: 60}, error: {code: nested_place}}
    expected: {status: failed, code: nested_place}
