"""Why a policy cannot be loaded."""


class PolicyError(ValueError):
    """A policy was refused. The message has one `file:line: cause` a line."""
