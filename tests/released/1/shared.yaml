version: 1
rules:
  - {id: no-publishing, outcome: deny, command: npm publish}
