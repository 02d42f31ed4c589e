"""The risk of data loss that shows in the name of a file or a tool."""

import os
import re

from approvals.policy.catalog.names import is_listed
from approvals.policy.catalog.roles import Risk
from approvals.policy.patterns import Places
from approvals.rules.model.access import Access, Counts
from approvals.rules.model.disk import Disk


def risk_to_file(access: Access, real: str, places: Places, disk: Disk) -> Risk | None:
    """Replacing or deleting what no repository holds: keys, settings or a database."""
    loses = not (access.keeps_content or access.moves) and access.counts is Counts.ALWAYS
    name = os.path.basename(real).lower()
    if not loses or not is_listed("irreplaceable_files", name) or is_listed("example_files", name):
        return None
    return "data-loss" if disk.holds_data(real) and not places.in_temp(real) else None


def is_env_file(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith(".env") and not is_listed("example_files", name)


def risk_of_tool(name: str) -> Risk | None:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition("__")[2])
    verbs = [word.lower() for word in words]
    if is_listed("publishing_tools", "_".join(verbs[-3:])):
        return "publish"
    first = next(
        (v for v in verbs if is_listed("deleting_verbs", v) or is_listed("looking_verbs", v)), ""
    )
    return "data-loss" if is_listed("deleting_verbs", first) else None
