version: 1

rules:
  - id: read-only
    outcome: deny
    message: This run may only read and query.
    effect: [write, delete, connect, execute, destroy, tool, unknown]

tests:
  - {command: git log --oneline, expect: allow}
  - {command: touch a, expect: deny}
