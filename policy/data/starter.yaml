# What AI agents may do. The strictest matching rule wins, whatever the order.
# After each edit:  approvals policy lint && approvals policy test
# In a workspace, only the refusing rules hold until you run:  approvals policy trust
version: 1

# Presets, or paths to other policy files. `coding` allows edits, builds, tests and local git.
extends: []

# Ids of default or preset rules to switch off. `approvals policy show` lists them.
disable: []

# audiences:
#   ci: {base: team, defaults: {query: allow}}

rules:
  # An outcome is allow, needs_approval, deny or hard_deny.
  - id: no-force-push
    outcome: deny
    command: git push --force  # Flags match in any order and spelling, so `-f` does too.
    message: Push a new branch and open a pull request.  # The model reads this.

  # - id: tests
  #   outcome: allow
  #   command: [pytest, npm test]

  # Paths use gitignore syntax: /x is in the workspace, ~/x at home and //x at the root.
  # - id: migrations
  #   outcome: needs_approval
  #   write: ["/migrations/", "!/migrations/drafts/"]

  # - {id: docs-hosts, outcome: allow, connect: ["*.python.org"]}
  # - {id: git-status-tool, outcome: allow, tool: [mcp__git__git_status]}

tests:
  - {command: git push -f origin main, expect: deny}
  - {command: git status, expect: allow}
