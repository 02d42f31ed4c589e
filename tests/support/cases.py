"""The model-labelled cases in tests/data. They are strings to judge: never run them."""

import json

from support import DATA


def _lines(file):
    return [line for line in file.read_text().split("\n") if line and not line.startswith("#")]


CASES = [json.loads(line) for file in sorted(DATA.glob("cases/*.jsonl")) for line in _lines(file)]
ONE_LINERS = _lines(DATA / "outcomes.txt")
