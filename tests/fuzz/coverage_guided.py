"""Feeds `decide` with text from atheris, which fails on an internal error or a slow answer.

Nothing is run. The arguments are libFuzzer's, such as `-max_total_time=60`.
"""

import os
import sys
import tempfile
from pathlib import Path
from random import Random

import atheris

from fuzz.scripts import generate

with atheris.instrument_imports(include=["approvals.rules.syntax", "approvals.rules.shell"]):
    from approvals.policy import load_policy
    from approvals.rules import Call, Context, decide

SEEDS = 300


def main():
    with tempfile.TemporaryDirectory() as root:
        project, corpus = Path(root, "project"), Path(root, "corpus")
        (project / "sub").mkdir(parents=True)
        corpus.mkdir()
        for seed in range(SEEDS):
            (corpus / str(seed)).write_text(generate(Random(seed)).partition("\n")[2])
        os.environ.update(HOME=root, APPROVALS_HOME=f"{root}/state")
        policy, context = load_policy(), Context.detect(cwd=project)

        def judge(data):
            decision = decide(Call.shell(os.fsdecode(data)), policy, context)
            assert decision.reason != "internal_error", decision.message

        atheris.Setup([*sys.argv, "-timeout=60", "-max_len=400", str(corpus)], judge)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
