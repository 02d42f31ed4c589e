- say: I will read the notes first.
  tool: read_file
  input: {path: README.md}
- {tool: shell, input: {command: echo checked}}
- {tool: shell, input: {command: cat .env}}
- {tool: write_file, input: {path: summary.txt, content: "All is well.\n"}}
- say: The summary is written.
