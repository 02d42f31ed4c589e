"""Prints a run's events as text, JSON or JSON Lines, and its denials for GitHub Actions."""

import html
import json
import os
import re
import sys
from typing import Literal

from approvals.runner.agent.journal import Event
from approvals.runner.gate.ruling import approve_command
from approvals.runner.store.records import call_text
from approvals.runner.terminal import abridged, visible

_WIDEST_CALL = 160
_WIDEST_MESSAGE = 1000


class Printer:
    def __init__(self, format: Literal["text", "json", "events"]) -> None:
        self._format = format
        self._in_actions = os.environ.get("GITHUB_ACTIONS") == "true"

    def show(self, event: Event) -> None:
        if self._format == "events":
            _print_json(event)
        elif self._format == "text":
            self._narrate(event)
        if event["type"] == "notice" and self._format != "events":
            self._aside(f"approvals: {event['message']}")
        if event["type"] == "done":
            self._conclude(event)

    def _narrate(self, event: Event) -> None:
        indent = "  " if event.get("parent") else ""
        match event["type"]:
            case "tool-call" if event["decision"]["outcome"] == "allow":
                self._aside(f"{indent}allow  {_call(event)}")
            case "tool-denied":
                decision = event["decision"]
                self._aside(f"{indent}{decision['outcome']:5}  {_call(event)}")
                self._aside(f"{indent}       {decision['message']}")
                for remedy in _remedies(decision):
                    self._aside(f"{indent}       {remedy}")
            case "tool-error":
                last_line = event["result"].rstrip().rpartition("\n")[2]
                self._aside(f"{indent}error  {abridged(last_line, _WIDEST_CALL)}")

    def _conclude(self, run: Event) -> None:
        if self._format == "json":
            _print_json({key: value for key, value in run.items() if key != "type"})
        elif self._format == "text":
            if reply := run["response"]:
                shown = visible(reply.expandtabs()) if sys.stdout.isatty() else reply
                print(self._defused(shown).removesuffix("\n"), flush=True)
            if run["usage"]["steps"]:
                self._aside(_usage(run))
        if self._in_actions and run["denials"]:
            self._report_to_actions(run["denials"])
        if error := run["error"]:
            message = abridged(" ".join(error["message"].split()), _WIDEST_MESSAGE)
            self._aside(f"approvals: {error['category']} error ({error['kind']}): {message}")

    def _report_to_actions(self, denials: list[Event]) -> None:
        rows = []
        for denial in denials:
            decision = denial["decision"]
            fixes = _remedies(decision)
            lines = [
                visible(t, one_line=True) for t in (_call(denial), decision["message"], *fixes)
            ]
            level = "error" if decision["outcome"] == "hard_deny" else "warning"
            data = "%0A".join(line.replace("%", "%25") for line in lines)
            print(f"::{level} title=approvals refused a call::{data}", file=sys.stderr)
            # Markdown is not read inside a <pre> block.
            rows.append("<pre>" + html.escape("\n".join(lines)) + "</pre>\n\n")
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                with open(path, "a", encoding="utf-8") as summary:
                    summary.writelines(
                        [f"\n### Calls refused by approvals: {len(rows)}\n\n", *rows]
                    )
            except OSError as error:
                self._aside(f"approvals: the step summary was not written: {error}")

    def _aside(self, line: str) -> None:
        print(self._defused(visible(line, one_line=True)), file=sys.stderr, flush=True)

    def _defused(self, text: str) -> str:
        """Actions obeys a line that starts with `::`, or that holds `##[`."""
        if not self._in_actions:
            return text
        return re.sub(r"(?:^|(?<=[\r\n]))([^\S\r\n]*)::", r"\1\\::", text).replace("##[", r"##\[")


def _print_json(document: Event) -> None:
    """`##[` is spelled so that a CI log cannot take it for a command. The value is the same."""
    print(json.dumps(document).replace("##[", "##\\u005b"), flush=True)


def _remedies(decision: Event) -> list[str]:
    once = approve_command(decision["request"], decision["reason"])
    fixes = [f"Fix: {fix}" for fix in decision["fixes"]]
    return [*fixes, f"Once: {once}"] if once else fixes


def _call(event: Event) -> str:
    tool, given = event["tool"], event["input"]
    subject = given.get("pattern") or given.get("path") or given.get("url")
    is_plain = isinstance(subject, str) and not tool.startswith("mcp__")
    return abridged(f"{tool} {subject}" if is_plain else call_text(tool, given), _WIDEST_CALL)


def _usage(run: Event) -> str:
    usage, cost = run["usage"], run["cost_usd"]
    facts = (
        f"steps {usage['steps']}",
        f"calls {len(run['tool_calls'])}",
        f"denied {len(run['denials'])}",
        f"tokens {usage['input_tokens']:,} in and {usage['output_tokens']:,} out",
        "cost unknown" if cost is None else f"${cost:.4f}",
        f"{run['timings']['total_seconds']:.1f} s",
    )
    return f"session {run['session_id']}: {', '.join(facts)}"
