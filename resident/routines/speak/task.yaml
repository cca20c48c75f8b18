contract:
  name: speak
  kind: effector
  description: Say something to those who are at the same place.
  input_schema:  # generated
    type: object
    properties: {text: {type: string}}
    required: [text]
    additionalProperties: false
  output_schema: {type: object, properties: {place: {type: string}}, required: [place]}
  capabilities: [world.speak]
cases:
  - name: says the words once
    input: {text: Good morning.}
    calls:
      - {name: world.speak, input: {text: Good morning.}, result: {place: Willow Court}}
    expected: {output: {place: Willow Court}}
  - name: trims the ends and changes nothing else
    input: {text: "  <b>Two</b>  lines,\nnaïve 🌉 \n"}
    calls:
      - {name: world.speak, input: {text: "<b>Two</b>  lines,\nnaïve 🌉"}, result: {place: Footbridge}}
    expected: {output: {place: Footbridge}}
  - name: blank text is not spoken
    input: {text: " \n"}
    expected: {status: not_applicable}
  - name: refused without a session, and not tried again
    input: {text: Hello?}
    calls:
      - {name: world.speak, input: {text: Hello?}, error: {code: no_session, message: Ivo is not in the town.}}
    expected: {status: failed, code: no_session, message: Ivo is not in the town.}
