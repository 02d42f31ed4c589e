# The round from a branch to a pull request, in the workspace's own repository. Use it with
# `coding`. Merging, forcing and tags keep the audience's default.
version: 1

rules:
  - id: pull-requests-pull
    outcome: allow
    operands: false
    network: true
    command: git pull
    when: {repository: $WORKSPACE}

  - id: pull-requests-push
    outcome: allow
    operands: false
    network: true
    command: git push
    # On GitLab, a push option can merge.
    except: [git push --no-verify, git push --push-option]
    when: {repository: $WORKSPACE, branch: "*"}
    unless: {branch: [$DEFAULT, refs/*]}

  - id: pull-requests-write
    outcome: allow
    operands: false
    network: true
    command: [
      gh pr create, gh pr edit, gh pr comment, gh pr ready, gh pr review --comment,
      glab mr create, glab mr update, glab mr note,
    ]
    except: [gh pr review --approve, glab mr create --push, glab mr create --auto-merge]
    when: {repository: $WORKSPACE}

  - id: pull-requests-replies
    outcome: allow
    operands: false
    network: true
    command: gh api
    when:
      repository: $WORKSPACE
      endpoint: [
        pulls, pulls/*/comments, pulls/*/comments/*, pulls/*/replies, pulls/comments/*,
        issues/*/comments, issues/comments/*,
      ]

# What is allowed depends on the repository. These hold in any.
tests:
  - {command: git push origin main, expect: needs_approval}
  - {command: git push --tags, expect: needs_approval}
  - {command: git push --force origin feature, expect: needs_approval}
  - {command: gh pr merge 12, expect: needs_approval}
  - {command: gh pr review 12 --approve, expect: needs_approval}
