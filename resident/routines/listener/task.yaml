contract:
  name: listener
  kind: mind
  description: A mechanical mind for tests. It walks to a neighbouring place that it hears named, and answers questions.
  input_schema:
    type: object
    required: [name, scene, heard]
    properties:
      scene:
        type: [object, "null"]
        required: [place, routes]
        properties: {place: &text {type: string}, routes: {type: array, items: *text}}
      heard:
        type: array
        items: {type: object, required: [from, place, text], properties: {from: *text, place: *text, text: *text}}
  output_schema: {type: object, properties: {choice: {enum: [act, wait]}}, required: [choice]}
  uses: [move, speak]
cases:
  - name: answers a question
    input:
      name: Ivo
      scene: &court {place: Willow Court, present: [Mara, Tam], routes: [Footbridge, Footbridge Steps]}
      heard:
        - &question {from: Mara, place: Willow Court, text: "Is anyone here?", at: 2026-01-05T09:00:00.000Z}
    expected: {output: &answer {choice: act, action: speak, input: {text: "I hear you, Mara."}}}
  - name: walks to a place that is named
    input:
      name: Ivo
      scene: *court
      heard:
        - &invitation {from: Tam, place: Willow Court, text: Meet me at the Footbridge., at: 2026-01-05T09:00:00.000Z}
    expected: {output: {choice: act, action: move, input: {to: Footbridge}}}
  - name: takes the longer of two names that match
    input:
      name: Ivo
      scene: *court
      heard:
        - {from: Tam, place: Willow Court, text: Try the Footbridge Steps., at: 2026-01-05T09:00:00.000Z}
    expected: {output: {choice: act, action: move, input: {to: Footbridge Steps}}}
  - name: lets a remark pass
    input:
      name: Ivo
      scene: *court
      heard:
        - &remark {from: Tam, place: Willow Court, text: "I hear you, Ivo.", at: 2026-01-05T09:00:00.000Z}
    expected: {output: {choice: wait}}
  - name: heeds the latest speech that asks for something
    input: {name: Ivo, scene: *court, heard: [*invitation, *question, *remark]}
    expected: {output: *answer}
  - name: does not answer what was said at a place that it has left
    input: {name: Ivo, scene: {place: Footbridge, present: [], routes: [Willow Court]}, heard: [*question]}
    expected: {output: {choice: wait}}
  - name: hears a question that ends in a space
    input: {name: Ivo, scene: *court, heard: [{<<: *question, text: "Is anyone here? "}]}
    expected: {output: *answer}
  - name: answers nothing at home
    input: {name: Ivo, scene: null, heard: [*question]}
    expected: {output: {choice: wait}}
