"""A failure that the user can act on."""


class Failure(Exception):
    """Shown as one line, with no traceback. `kind` names it in JSON."""

    kind = "failure"
