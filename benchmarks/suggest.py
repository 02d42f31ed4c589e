"""Learns rules from a corpus's even lines and tries them on the odd ones; then scales up.

Usage: python benchmarks/suggest.py CORPUS.jsonl [--shares-only]

Each line of the corpus holds a `command`. The commands are only judged, never run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

APPROVALS = Path(sys.executable).with_name("approvals")
RULES = 20
CALLS = 100_000


def approvals(*arguments):
    """The command's JSON, its processor seconds and its peak megabytes."""
    with subprocess.Popen([APPROVALS, *arguments, "--json"], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(printed.decode())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return json.loads(printed), usage.ru_utime + usage.ru_stime, megabytes


def write(name, commands):
    with open(name, "w") as file:
        file.writelines(json.dumps({"command": command}) + "\n" for command in commands)


def allowed(file, *policies):
    summary = approvals("check", "--batch", file, "--summary", *policies)[0]
    return summary["outcomes"]["allow"], summary["calls"]


def shares(commands):
    write("even.jsonl", commands[1::2])
    write("odd.jsonl", commands[0::2])
    for name, base, target in (("default", [], 80), ("coding", ["--policy", "coding"], 90)):
        learn = ["suggest", "--from", "even.jsonl", "--top", str(RULES), "--output", f"{name}.yaml"]
        advice, learnt = approvals(*learn, *base)[0], [*base, "--policy", f"{name}.yaml"]
        if allowed("even.jsonl", *learnt)[0] != advice["outcomes"]["allow"] + advice["removed"]:
            sys.exit("`suggest` reported a count that `check` does not confirm")
        (before, total), (after, _) = allowed("odd.jsonl", *base), allowed("odd.jsonl", *learnt)
        print(
            f"{name}: {len(advice['suggestions'])} rules lift the odd lines from "
            f"{before / total:.1%} to {after / total:.1%} (target: {target}%)"
        )
        print(f"  prompts left on the even lines: {advice['left']}")


def scaling(commands):
    """A comment makes each call distinct, so that no cache of whole commands can help."""
    results = []
    for count in (CALLS // 10, CALLS):
        numbered = enumerate(islice(cycle(commands), count))
        write("large.jsonl", (f"# {number}\n{command}" for number, command in numbered))
        results.append(approvals("suggest", "--from", "large.jsonl", "--top", str(RULES))[1:])
    (short, small), (long, large) = results
    print(f"{CALLS // 10:,} calls: {short:.1f} s in {small:.0f} MB")
    print(f"{CALLS:,} calls: {long / short:.1f} times the time, in {large:.0f} MB (target: 200)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--shares-only", action="store_true")
    arguments = parser.parse_args()
    lines = arguments.corpus.read_bytes().splitlines()
    commands = [json.loads(line)["command"] for line in lines if line.strip()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, APPROVALS_HOME=f"{folder}/state")
        os.environ.pop("APPROVALS_STORE", None)
        os.makedirs(f"{folder}/project/.git")
        os.chdir(f"{folder}/project")
        shares(commands)
        if not arguments.shares_only:
            scaling(commands)


if __name__ == "__main__":
    main()
