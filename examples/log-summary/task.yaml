contract:
  name: log-summary
  description: Count the lines of each level in a folder's .log files, and rank the most frequent errors.
  input_schema:
    type: object
    properties:
      folder: {type: string}
      top: {type: integer, minimum: 1, default: 3}
    required: [folder]
    additionalProperties: false
  output_schema:
    type: object
    properties:
      files: {type: integer}
      levels: {type: object, additionalProperties: {type: integer}}
      errors: {type: array, items: {type: object, required: [message, count]}}
    required: [files, levels, errors]
  capabilities: [files.list, files.read]
evaluation: read_only_behavior
cases:
  - name: errors that differ only in numbers are one
    input: {folder: logs}
    calls:
      - {name: files.list, input: {root: data, path: logs}, result: {entries: [api.log, notes.txt, old/, worker.log]}}
      - name: files.read
        input: {root: data, path: logs/api.log}
        result:
          text: |
            09:00:01 INFO started
            09:00:07 ERROR timeout after 30 s
                at connect (db.js:12)
            09:00:09 [WARNING] slow query
      - name: files.read
        input: {root: data, path: logs/worker.log}
        result: {text: "09:01:00 FATAL: disk full\r\n09:01:02 ERROR timeout after 5 s\r\n"}
    expected:
      output:
        files: 2
        levels: {INFO: 1, WARN: 1, ERROR: 2, FATAL: 1}
        errors: [{message: timeout after N s, count: 2}, {message: disk full, count: 1}]
  - name: ties go by name, and top cuts the list
    input: {folder: logs, top: 2}
    calls:
      - {name: files.list, input: {root: data, path: logs}, result: {entries: [a.log]}}
      - {name: files.read, input: {root: data, path: logs/a.log}, result: {text: "ERROR c\nCRITICAL a\nERROR b\n"}}
    expected:
      output: {files: 1, levels: {CRITICAL: 1, ERROR: 2}, errors: [{message: a, count: 1}, {message: b, count: 1}]}
  - name: a missing folder
    input: {folder: gone}
    calls:
      - {name: files.list, input: {root: data, path: gone}, error: {code: not_found, message: no such folder}}
    expected: {status: not_applicable}
  - name: a file in place of the folder
    input: {folder: a.log}
    calls:
      - {name: files.list, input: {root: data, path: a.log}, error: {code: not_a_folder, message: it is a file}}
    expected: {status: failed, code: unreadable, message: it is a file}
