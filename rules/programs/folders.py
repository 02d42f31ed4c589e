"""What a Python program will find in a folder: modules to import, and the files of a glob."""

import re
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from approvals.policy.catalog.names import is_listed
from approvals.rules.languages.reading import FindsFiles, Touches
from approvals.rules.model.access import Counts
from approvals.rules.model.values import HOLE, Unresolved
from approvals.rules.programs.run import Run

_MOST_SEARCHED = 10_000
_MODULE_FILE = re.compile(r"(\w+)(?:\.[\w-]+)?\.(?:py[cwo]?|so|pyd)")


def shadowing_module(run: Run) -> str | None:
    """Any module counts, since those that the code names import others, as a traceback does."""
    folder = run.locate(".")
    written = _written_in(run, folder)
    if folder is None or HOLE in written:
        return "a file that we cannot see"
    for name in (*run.disk.entries(folder), *written):
        file = _MODULE_FILE.fullmatch(name)
        module = file[1] if file else name
        if is_listed("optional_modules", module, "python.yaml"):
            return f"`{name}`"
        if module in sys.stdlib_module_names or is_listed("other_modules", module, "python.yaml"):
            inside = () if file else run.disk.entries(f"{folder}/{name}")
            if file or name in written or any(each.startswith("__init__.") for each in inside):
                return f"`{name}`"
    return None


def touch_found(run: Run, step: Touches, searches: Sequence[FindsFiles]) -> None:
    """A use of some file that a search found is a possible use of each, where that would matter."""
    access, path = step.access, step.path
    run.collector.budget.spend(len(searches) // 10)
    if not isinstance(path, Unresolved) or access.names_only:
        return
    for search in searches:
        if ((search.folder,), search.named) != (path.below, path.named):
            continue
        if search.named == "*":  # The program surely picks among them, in a way that we cannot see.
            run.executes(f"it uses any file in `{search.folder}`")
            continue
        for file in _found(run, search):
            is_precious = access.kind != "read" and is_listed(
                "irreplaceable_files", file.rpartition("/")[2]
            )
            possible = (
                Counts.UNLESS_ALLOWED if run.disk.is_link(file) else Counts.IF_REFUSED_BY_RULE
            )
            run.touches(access._replace(counts=Counts.ALWAYS if is_precious else possible), file)


def _found(run: Run, search: FindsFiles) -> Iterator[str]:
    pending, searched = [run.locate(search.folder)], 0
    for folder in pending:
        entries, written = run.disk.entries(folder) if folder else {}, _written_in(run, folder)
        searched += len(entries) + 1
        if HOLE in written or searched > _MOST_SEARCHED:
            run.executes(f"we cannot list the files that it finds in `{search.folder}`")
            return
        run.collector.budget.spend(len(entries) // 20)
        names = dict.fromkeys((*entries, *written))
        yield from (f"{folder}/{name}" for name in names if fnmatchcase(name, search.named))
        if search.is_deep:
            pending += (e.path for e in entries.values() if e.is_dir(follow_symlinks=False))


def _written_in(run: Run, folder: str | None) -> list[str]:
    """The names that the call may have added by now. HOLE stands for any."""
    if run.site.forks:
        run.collector.changes.begin_race()
    return sorted(run.collector.changes.names_in(folder)) if folder else [HOLE]
