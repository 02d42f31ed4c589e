name: approvals run
description: Have an agent do a job, with every tool call judged by a policy and recorded.

inputs:
  prompt: {description: The job., required: true}
  model: {description: "PROVIDER:NAME. Give the provider's key in `env`.", required: true}
  base-url: {description: A compatible server.}
  policy: {description: "Policy files or presets, one on each line."}
  allow: {description: "Grants for this run, one on each line."}
  audience: {description: Who asks.}
  cwd: {description: The folder that calls run in.}
  verify: {description: A command that must pass after the answer.}
  max-steps: {description: The most requests to the model.}
  max-spend: {description: The most US dollars.}
  max-tokens: {description: The most tokens.}
  timeout: {description: "Such as 15m."}
  sandbox: {description: Have the kernel hold commands to the policy., default: "false"}
  fail-on-deny: {description: Fail the step if a call was refused., default: "false"}
  args: {description: "Further arguments of `approvals run`, one on each line."}
  install: {description: "With `false`, the `approvals` on the PATH is used.", default: "true"}

outputs:
  response: {description: The agent's reply., value: "${{ steps.run.outputs.response }}"}
  outcome: {description: "`answered`, or the kind of error.", value: "${{ steps.run.outputs.outcome }}"}
  exit-code: {description: That of `approvals run`., value: "${{ steps.run.outputs.exit-code }}"}
  session-id: {description: The run's name in the audit., value: "${{ steps.run.outputs.session-id }}"}
  denials: {description: How many calls were refused., value: "${{ steps.run.outputs.denials }}"}
  cost-usd: {description: Empty if it is not known., value: "${{ steps.run.outputs.cost-usd }}"}
  json-file: {description: The path of the whole JSON document., value: "${{ steps.run.outputs.json-file }}"}

# Inputs reach the scripts only as variables, and `python3 -I` imports nothing from the checkout.
runs:
  using: composite
  steps:
    - if: inputs.install == 'true'
      shell: bash
      run: |
        home="$RUNNER_TEMP/approvals"
        python3 -I -m venv "$home"
        "$home/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        mkdir -p "$home/command"
        ln -sf ../bin/approvals "$home/command/approvals"
        echo "$home/command" >> "$GITHUB_PATH"
    - id: run
      shell: bash
      env:
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_AUDIENCE: ${{ inputs.audience }}
        INPUT_CWD: ${{ inputs.cwd }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_MAX_STEPS: ${{ inputs.max-steps }}
        INPUT_MAX_SPEND: ${{ inputs.max-spend }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_FAIL_ON_DENY: ${{ inputs.fail-on-deny }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        arguments=(--json)
        value() { [ -z "$2" ] || arguments+=("$1$2"); }
        lines() { while read -r line; do value "$1" "$line"; done <<< "$2"; }
        switch() {
          case "$2" in
            true) arguments+=("$1") ;;
            false) ;;
            *) echo "::error::${1#--} must be true or false"; exit 2 ;;
          esac
        }
        value --model= "$INPUT_MODEL"
        value --base-url= "$INPUT_BASE_URL"
        lines --policy= "$INPUT_POLICY"
        lines --allow= "$INPUT_ALLOW"
        value --audience= "$INPUT_AUDIENCE"
        value --cwd= "$INPUT_CWD"
        value --verify= "$INPUT_VERIFY"
        value --max-steps= "$INPUT_MAX_STEPS"
        value --max-spend= "$INPUT_MAX_SPEND"
        value --max-tokens= "$INPUT_MAX_TOKENS"
        value --timeout= "$INPUT_TIMEOUT"
        switch --sandbox "$INPUT_SANDBOX"
        switch --fail-on-deny "$INPUT_FAIL_ON_DENY"
        lines "" "$INPUT_ARGS"

        file=$(mktemp "$RUNNER_TEMP/approvals-run.XXXXXX")
        code=0
        approvals run "${arguments[@]}" < <(printf %s "$INPUT_PROMPT") > "$file" || code=$?

        python3 -I -X utf8 - "$file" "$code" >> "$GITHUB_OUTPUT" <<'PYTHON'
        import json, secrets, sys

        path, code = sys.argv[1:]
        with open(path) as file:
            run = json.load(file)
        if code == "2":
            print("approvals:", json.dumps(run["error"]["message"]), file=sys.stderr)
        outputs = {
            "response": run.get("response"),
            "outcome": run["error"]["kind"] if run["error"] else "answered",
            "exit-code": code,
            "session-id": run.get("session_id"),
            "denials": len(run.get("denials", [])),
            "cost-usd": run.get("cost_usd"),
            "json-file": path,
        }
        end = secrets.token_hex(16)  # So that the reply cannot set another output.
        for name, value in outputs.items():
            print(f"{name}<<{end}", "" if value is None else value, end, sep="\n")
        PYTHON
        exit "$code"
