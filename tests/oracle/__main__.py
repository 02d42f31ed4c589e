"""The long form: checks every catalog program that is installed, or those that are named."""

import argparse
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from approvals.policy.catalog.lookup import built_in_entries
from oracle.checks import ACCEPTED, Oracle
from oracle.sandbox import search_path, why_unavailable


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*")
    parser.add_argument("--prefix", type=Path, required=True, help="where install.sh put programs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most", type=int, help="generated commands for each program")
    parser.add_argument("--seconds", type=float, default=5, help="how long a command may run")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if reason := why_unavailable():
        sys.exit(reason)
    installed, absent = find_programs(search_path(options.prefix.resolve()))
    names = options.programs or installed
    totals, coverage, surprises = Counter(), defaultdict(list), 0
    with ProcessPoolExecutor(options.jobs) as pool:
        jobs = {pool.submit(check, options, name): name for name in names}
        for job in as_completed(jobs):
            name, report = jobs[job], job.result()
            totals += report.counts
            coverage[extent(report.counts)].append(name)
            surprises += len(report.surprises)
            print(f"{name}: {report.counts['run']} run, {report.counts['succeeded']} succeeded")
            for command, effect in report.surprises:
                print(f"  UNPREDICTED {effect}  <=  {command}")
            sys.stdout.flush()
    for heading, programs in (*sorted(coverage.items()), ("Not installed", absent)):
        print(f"\n{heading} ({len(programs)}):", *sorted(programs))
    print("\nExceptions not needed:", *(n for n in ACCEPTED if not totals[f"accepted: {n}"]))
    print(*(f"{count:7} {what}" for what, count in sorted(totals.items())), sep="\n")
    print(f"{surprises:7} unpredicted")
    sys.exit(bool(surprises))


def find_programs(path):
    """One installed spelling of each program, and the programs that have none."""
    installed, absent = [], []
    for names, _ in built_in_entries():
        for spellings in (group.split("|") for group in names.split()):
            found = [spelling for spelling in spellings if shutil.which(spelling, path=path)]
            (installed if found else absent).append((found or spellings)[0])
    return installed, absent


def extent(counts):
    if counts["run"] > counts["only informs"]:
        return "Checked"
    return "Checked for help and version only" if counts["run"] else "Nothing that may be run"


def check(options, name):
    with tempfile.TemporaryDirectory() as folder:
        oracle = Oracle(Path(folder).resolve(), options.prefix.resolve(), seconds=options.seconds)
        return oracle.check_program(name, options.seed, options.most)


if __name__ == "__main__":
    main()
