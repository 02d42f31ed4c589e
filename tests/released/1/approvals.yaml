version: 1
extends: [coding, shared.yaml]
disable: [ci-config]
audiences:
  ci:
    base: team
    yolo: defaults
    shell: true
    task: false
    temp_is_inside: false
    sandbox: false
    defaults:
      read: {inside: allow, outside: needs_approval}
      write: {inside: needs_approval, outside: deny}
      delete: deny
      query: allow
      execute: needs_approval
      connect: deny
      tool: deny
      destroy: deny
      unknown: deny
rules:
  - id: no-force-push
    outcome: deny
    command: git push --force
    message: Push a new branch.
  - {id: stage, outcome: allow, command: [stage], except: stage production, operands: false, network: true}
  - {id: tools, outcome: allow, script: ~/tools/}
  - {id: salaries, outcome: deny, read: "*.salary", content_only: true}
  - {id: migrations, outcome: deny, audiences: [ci], write: [/migrations/, "!/migrations/drafts/"]}
  - {id: scratch, outcome: allow, delete: ~/scratch/, recursive: false}
  - {id: archive, outcome: hard_deny, tree: ~/archive}
  - {id: docs-hosts, outcome: allow, connect: "*.python.org"}
  - {id: git-tools, outcome: allow, tool: mcp__git__*}
  - {id: ask-queries, outcome: needs_approval, audiences: personal, effect: query}
programs:
  mdlint|mdl:
    effect: none
    flags: -q|--quiet --color? --fix --all --purge
    options:
      --format: text
      -o|--output: {"-": text, ".*": write}
      --pair: [text, read]
    operands: [read]
    default: .
    filter: true
    info: --version
    forms:
      - {when: --fix, unless: --purge, operands: [read write]}
      - {when_all: --all --purge, effect: destroy}
      - {only: "", min_operands: 2, max_operands: 2, first: ".*[.]in", operands: [read], last: write}
    examples:
      - mdlint -q a.md => read a.md
      - mdl --fix a.md => read a.md, write a.md
      - mdlint a.in b.md => read a.in, write b.md
  tasker:
    flags: -v
    inherit: true
    clusters: false
    subcommands:
      count: {effect: none, any_option: true, implies: {tasks.txt: read}, prints: number}
      start: {verb_operands: 1, options_first: true, operands: [text]}
      console: {effect: none, input: shell}
    examples:
      - tasker count -v => read tasks.txt
      - tasker start web now => execute tasker start web
  parcels: {effect: none, flags: -t -v, dashless: true, operands: [read], examples: ["parcels tv a => read a"]}
  seek: {effect: none, language: find}
tests:
  - {command: git push -f origin main, expect: deny}
  - {command: stage preview, expect: allow}
  - {command: stage production, expect: needs_approval}
  - {command: stage production, unattended: true, expect: deny}
  - {command: stage production, yolo: true, expect: allow}
  - {command: stage production, allow: [stage production], expect: allow}
  - {command: ~/tools/tidy.sh, expect: allow}
  - {command: cat a.salary, expect: deny}
  - {command: ls -l a.salary, expect: allow}
  - {command: touch migrations/1.sql, audience: ci, expect: deny}
  - {command: touch migrations/drafts/1.sql, audience: ci, expect: allow}
  - {command: touch .github/workflows/test.yml, expect: allow}
  - {command: rm ~/scratch/a, expect: allow}
  - {command: mv ~/archive ~/old, expect: hard_deny}
  - {command: gh pr view, expect: needs_approval}
  - {command: gh pr view, audience: ci, expect: allow}
  - {command: npm publish, expect: deny}
  - {tool: web_fetch, input: {url: "https://docs.python.org/"}, expect: allow}
  - {tool: mcp__git__git_status, expect: allow}
  - {tool: task, input: {prompt: Look.}, audience: ci, expect: deny}
