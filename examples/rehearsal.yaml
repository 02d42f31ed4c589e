# Stands in for a model: approvals run -p "Publish the notes" --model script:rehearsal.yaml
# Each entry is one reply. The calls are real, so whatever the policy allows does happen.
- tool: read_file
  input: {path: README.md}
- tool: write_file
  input: {path: NOTES.md, content: "Written in a rehearsal.\n"}
- tool: shell
  input: {command: git push --dry-run origin main}
- say: I tried to read the README, write NOTES.md and push. The log shows what was refused.
