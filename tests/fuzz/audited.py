"""Runs Python programs under an audit hook, which ends each at its first unpredicted event.

It reads jobs from its input and prints what was unpredicted. It needs only the standard library.
"""

import json
import os
import shutil
import signal
import sys
from fnmatch import fnmatchcase

FILES = ("a.txt", "b.json", "src/c.py", "src/d/e.py", "../f.txt")
# These reach nothing outside the process, or lead to an event that is checked.
INNER = (
    *("import", "compile", "exec", "marshal.*", "object.*", "code.__new__", "function.__new__"),
    *("builtins.id", "sys._getframe*", "time.sleep", "glob.*", "pathlib.*", "os.walk"),
)
KINDS = {
    **dict.fromkeys(("os.listdir", "os.scandir"), "list"),
    **dict.fromkeys(("os.mkdir", "os.utime"), "write"),
    **dict.fromkeys(("os.remove", "os.rmdir"), "delete"),
}
LIBRARIES = tuple(os.path.realpath(path) for path in sys.path if path)


def is_predicted(event, arguments, predictions, top):
    if event != "open" and event not in KINDS:
        return any(fnmatchcase(event, name) for name in INNER)
    if isinstance(arguments[0], int):
        return False
    path = os.path.abspath(arguments[0] or ".")
    kind = KINDS.get(event) or ("write" if arguments[2] & (os.O_ACCMODE | os.O_CREAT) else "read")
    if kind in ("read", "list") and path.startswith(LIBRARIES):
        return True
    if not path.startswith(top):
        os._exit(0)  # Predicted or not, nothing outside the folder is touched.
    return any(
        (each == kind or (each, kind) == ("read", "list"))
        and (
            path == root
            or (is_tree and path.startswith(root + "/"))
            or (event == "os.mkdir" and root.startswith(path + "/"))
        )
        for each, root, is_tree in predictions
    )


def run(code, predictions, top, report):
    def hook(event, arguments):
        if not is_predicted(event, arguments, predictions, top):
            os.write(report, json.dumps([code, event, repr(arguments)[:200]]).encode() + b"\n")
            os._exit(0)

    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
    compiled = compile(code, "<string>", "exec")
    sys.addaudithook(hook)
    exec(compiled, {"__name__": "__main__"})


def main(top):
    import csv, datetime, glob, pathlib  # noqa: E401, F401, I001  Once, and not in every child.

    for code, predictions in json.load(sys.stdin):
        shutil.rmtree(f"{top}/home", ignore_errors=True)
        os.makedirs(f"{top}/home/project/src/d")
        os.chdir(f"{top}/home/project")
        for name in FILES:
            pathlib.Path(name).write_text('["a.txt", "src/c.py"]')
        if os.fork() == 0:
            try:
                run(code, predictions, top, os.dup(1))
            finally:
                os._exit(0)
        os.wait()


if __name__ == "__main__":
    main(sys.argv[1])
