contract:
  name: config-check
  description: Check a Node project for unbounded dependencies, missing or competing lock files, and an unignored .env.
  input_schema:
    type: object
    properties: {folder: {type: string}}
    required: [folder]
    additionalProperties: false
  output_schema:
    type: object
    properties:
      ok: {type: boolean}
      problems: {type: array, items: {type: object, required: [file, problem]}}
    required: [ok, problems]
  capabilities: [files.list, files.read]
evaluation: read_only_behavior
cases:
  - name: a tidy project
    input: {folder: app}
    calls:
      - {name: files.list, input: &app {root: data, path: app}, result: {entries: [.env, .gitignore, package.json, yarn.lock]}}
      - name: files.read
        input: &manifest {root: data, path: app/package.json}
        result: {text: '{"dependencies": {"zod": "^4.1.0", "ms": ">=2 <3"}}'}
      - {name: files.read, input: {root: data, path: app/.gitignore}, result: {text: "dist\r\n.env\r\n"}}
    expected: {output: {ok: true, problems: []}}
  - name: everything wrong
    input: {folder: app}
    calls:
      - {name: files.list, input: *app, result: {entries: [.env, package-lock.json, package.json, yarn.lock]}}
      - {name: files.read, input: *manifest, result: {text: '{"dependencies": {"a": "*"}, "devDependencies": {"b": ">=1"}}'}}
    expected:
      output:
        ok: false
        problems:
          - {file: package.json, problem: a has no upper bound}
          - {file: package.json, problem: b has no upper bound}
          - {file: yarn.lock, problem: it competes with package-lock.json}
          - {file: .env, problem: .gitignore does not list it}
  - name: a broken manifest and no lock file
    input: {folder: app}
    calls:
      - {name: files.list, input: *app, result: {entries: [package.json]}}
      - {name: files.read, input: *manifest, result: {text: '{"name": "app",}'}}
    expected:
      output:
        ok: false
        problems:
          - {file: package.json, problem: it is not a JSON object}
          - {file: package.json, problem: there is no lock file}
  - name: not a Node project
    input: {folder: app}
    calls: [{name: files.list, input: *app, result: {entries: [pyproject.toml]}}]
    expected: {status: not_applicable}
  - name: other lock files
    input: {folder: app}
    calls:
      - {name: files.list, input: *app, result: {entries: [bun.lock, package.json, pnpm-lock.yaml]}}
      - {name: files.read, input: *manifest, result: {text: "{}"}}
    expected: {output: {ok: false, problems: [{file: bun.lock, problem: it competes with pnpm-lock.yaml}]}}
  - name: a missing folder
    input: {folder: app}
    calls: [{name: files.list, input: *app, error: {code: not_found, message: no such folder}}]
    expected: {status: failed, code: unreadable, message: no such folder}
