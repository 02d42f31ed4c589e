"""`approvals doctor`: is the policy really in force?"""

import typer

from approvals.runner.cli import options
from approvals.runner.cli.output import print_json, print_table
from approvals.runner.hooks.channel import environment
from approvals.runner.hooks.doctor import examine

app = typer.Typer()


@app.command()
def doctor(policy: options.Policies = None, as_json: options.Json = False) -> int:
    """Check the policy, the store, the sandbox, the service and each agent's hook.

    Exits 1 if a check fails. A warning does not change the exit code.
    """
    checks = list(examine(tuple(policy or ()), environment()))
    healthy = all(check.status != "failure" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [check._asdict() for check in checks]})
    else:
        print_table(("CHECK", "STATUS", "DETAIL"), checks)
    return 0 if healthy else 1
