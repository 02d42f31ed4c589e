version: 1
extends: [coding, pull-requests, local-dev]
folders: [../shared]
audiences:
  ci: {base: team, sandbox: strict}
rules:
  - {id: push, outcome: allow, command: git push, unless: {branch: [main, release/*, $DEFAULT]}}
  - {id: prod, outcome: deny, command: kubectl, when: {context: prod*}, unless: {effect: query}}
  - {id: docs, outcome: allow, connect: "*.python.org", when: {method: [GET, HEAD], port: 443}}
  - {id: refunds, outcome: allow, tool: refund, when: {input.order.amount: {min: 1, max: 100}}}
  - {id: ours, outcome: allow, command: gh issue comment, when: {repository: acme/*}}
  - {id: labels, outcome: allow, command: gh api, when: {endpoint: issues/*/labels}}
  - {id: no-secrets, outcome: deny, effect: execute, when: {risk: secret}}
  - {id: lockfile, outcome: allow, command: stage, exact: true}
  - {id: reader, outcome: allow, tool: [read_text, mcp__db__execute]}
  - id: install
    outcome: allow
    command: fetch-packages
    network: ["packages.example.com:443"]
    secrets: [NPM_TOKEN]
  - {id: releases, outcome: needs_approval, write: /RELEASE}
tools:
  read_text: {file_path: read}
  mcp__db__execute: {query: sql}
programs:
  ship:
    subcommands:
      live: {risk: publish}
tests:
  - {command: git push origin feature, expect: allow}
  - {command: git push origin main, expect: needs_approval}
  - {command: kubectl --context prod-eu get pods, expect: allow}
  - {command: kubectl --context prod-eu scale deploy web --replicas=0, expect: deny}
  - {command: "curl https://docs.python.org/", expect: allow}
  - {command: "curl -d a=1 https://docs.python.org/", expect: needs_approval}
  - {tool: refund, input: {order: {amount: 20}}, expect: allow}
  - {tool: refund, input: {order: {amount: 200}}, expect: needs_approval}
  - {command: gh issue comment 7 -R acme/shop -b Done, expect: allow}
  - {command: gh issue comment 7 -R other/tool -b Done, expect: needs_approval}
  - {command: gh api repos/acme/shop/issues/7/labels -f name=bug, expect: allow}
  - {command: env, expect: deny}
  - {command: stage, expect: allow}
  - {command: stage production, expect: needs_approval}
  - {tool: read_text, input: {file_path: README.md}, expect: allow}
  - {tool: read_text, input: {file_path: .env}, expect: deny}
  - {tool: mcp__db__execute, input: {query: DROP TABLE users}, expect: needs_approval}
  - {command: touch ../shared/a, expect: allow}
  - {command: npm ci, expect: allow}
  - {command: ship preview, yolo: true, expect: allow}
  - {command: ship live, yolo: true, expect: needs_approval}
