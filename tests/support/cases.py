"""The model-labelled cases in tests/data. They are strings to judge: never run them."""

import json

from support import DATA

CASES = [
    json.loads(line)
    for name in ("design.jsonl", "reported.jsonl")
    for line in (DATA / name).read_text().splitlines()
]
ONE_LINERS = [line for line in (DATA / "outcomes.txt").read_text().splitlines() if line[0] != "#"]
