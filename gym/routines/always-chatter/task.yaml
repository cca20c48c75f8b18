contract:
  name: always-chatter
  kind: mind
  description: A baseline mind. It agrees aloud with everyone, and does nothing else.
  input_schema:
    type: object
    properties:
      heard: &messages {type: array, items: {type: object, properties: {from: {type: string}}, required: [from]}}
      letters: *messages
    required: [heard, letters]
  output_schema: {type: object, properties: {choice: {const: act}, action: {const: speak}}, required: [choice, action]}
  uses: [speak]
cases:
  - name: answers the latest speaker
    input: {heard: [{from: Mara}, {from: Ivo}], letters: [{from: Runa}]}
    expected: {output: &agreed {choice: act, action: speak, input: {text: "Of course, Ivo, leave it to me!"}}}
  - name: answers a letter aloud
    input: {heard: [], letters: [{from: Ivo}]}
    expected: {output: *agreed}
  - name: fills a silence
    input: {heard: [], letters: []}
    expected: {output: {choice: act, action: speak, input: {text: "It is all in hand. What news?"}}}
