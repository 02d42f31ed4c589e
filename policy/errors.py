"""Why a policy cannot be loaded."""


class PolicyError(ValueError):
    """A policy was refused. The message has one `file:line: cause` a line."""


def nearest(word: str, choices: list[str]) -> str:
    """The tail of a message that offers the closest valid spelling, if one is close."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), choices, n=1)
    return f"; did you mean `{close[0]}`?" if close else ""
