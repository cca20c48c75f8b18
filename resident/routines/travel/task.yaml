contract:
  name: travel
  kind: effector
  description: At the town's hub, set out for another town. The source `towns` names both.
  input_schema:  # generated
    type: object
    properties: {to: {type: string}}
    required: [to]
    additionalProperties: false
  output_schema: {type: object}
  capabilities: [world.depart]
cases:
  - name: sets out
    input: {to: Northport}
    calls:
      - {name: world.depart, input: {to: Northport}, result: {to: Northport}}
    expected: {output: {to: Northport}}
  - name: refused away from the hub
    input: {to: Northport}
    calls:
      - {name: world.depart, input: {to: Northport}, error: {code: not_at_hub}}
    expected: {status: failed, code: not_at_hub}
  - name: refused for a town that the directory does not know
    input: {to: Atlantis}
    calls:
      - {name: world.depart, input: {to: Atlantis}, error: {code: unknown_town}}
    expected: {status: failed, code: unknown_town}
