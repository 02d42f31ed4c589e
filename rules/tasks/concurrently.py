"""concurrently, whose every word is shell text, or short for scripts as in `npm:watch-*`."""

import re
from collections.abc import Iterator

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order, quoted

_SHORTHAND = re.compile(r"(?:npm|pnpm|yarn|bun|node):([^(]+).*", re.DOTALL)


def jobs(order: Order, files: Files) -> Iterator[Job]:
    for word in order.words:
        short = _SHORTHAND.fullmatch(word)
        code = quoted(["run-p", short[1].replace("*", "**")]) if short else word
        yield Job(word, "", order.folder, code)
