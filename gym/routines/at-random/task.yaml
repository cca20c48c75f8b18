contract:
  name: at-random
  kind: mind
  description: A baseline mind. It reads any source, and then makes any valid choice, whatever it has been told.
  input_schema:
    type: object
    required: [scene, sources, actions, reading]
    properties:
      scene:
        type: [object, "null"]
        required: [place, present, routes]
        properties: {place: {type: string}, present: &names {type: array, items: {type: string}}, routes: *names}
      sources: {type: object}
      actions:
        type: object
        additionalProperties:
          type: object
          required: [input]
          properties: {input: {type: object, properties: {required: *names}}}
      reading: {type: [object, "null"]}
  output_schema: {type: object, properties: {choice: {enum: [act, continue, read, wait]}}, required: [choice]}
  uses: [move, speak]
cases:
  - name: reads first
    input: &seen
      scene: {place: Court, present: [Ivo], routes: [Mill]}
      sources: {places: The town's places.}
      actions: {}
      reading: null
    expected: {output: {choice: read, source: places}}
  - name: may wait
    seed: 1
    input: &read {<<: *seen, sources: {}}
    expected: {output: {choice: wait}}
  - name: may idle for a minute
    seed: 0
    input: *read
    expected: {output: {choice: continue, activity: Idling., return_in_s: 60}}
  - name: may idle for ten minutes
    seed: 15
    input: *read
    expected: {output: {choice: continue, activity: Idling., return_in_s: 600}}
  - name: may idle for an hour
    seed: 5
    input: *read
    expected: {output: {choice: continue, activity: Idling., return_in_s: 3600}}
  - name: may give object 1 to someone here
    seed: 27
    input: &giving
      <<: *read
      actions: {give: {input: {required: [object, to], properties: {object: {type: integer}}}}}
    expected: {output: {choice: act, action: give, input: {object: 1, to: Ivo}}}
  - name: may give object 2 to someone here
    seed: 3
    input: *giving
    expected: {output: {choice: act, action: give, input: {object: 2, to: Ivo}}}
  - name: may give object 3 to someone here
    seed: 6
    input: *giving
    expected: {output: {choice: act, action: give, input: {object: 3, to: Ivo}}}
  - name: may give object 4 to someone here
    seed: 2
    input: *giving
    expected: {output: {choice: act, action: give, input: {object: 4, to: Ivo}}}
  - name: moves along a route
    seed: 2
    input: {<<: *read, actions: {move: {input: {required: [to]}}}}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: fills in other fields with what is at hand
    seed: 2
    input:
      <<: *read
      actions: {try: {input: {required: [how, place, recipe, stoop, text], properties: {how: {enum: [take]}}}}}
      reading: {result: {recipes: {cup: {}}}}
    expected: {output: {choice: act, action: try, input: {how: take, place: Mill, recipe: cup, stoop: Court stoop, text: Hm.}}}
