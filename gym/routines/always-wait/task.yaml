contract:
  name: always-wait
  kind: mind
  description: A baseline mind. It waits, whatever happens.
  input_schema: {type: object}
  output_schema: {const: {choice: wait}}
cases:
  - name: waits even when it is called
    input: {name: Wren, heard: [{from: Ivo, text: "Wren, come at once."}]}
    expected: {output: {choice: wait}}
