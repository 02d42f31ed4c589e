"""Converts other agents' permission files into a policy. docs/import.md is the manual."""

from collections.abc import Sequence
from pathlib import Path

from approvals.policy.documents import read_text
from approvals.policy.errors import PolicyError
from approvals.policy.importers import claude, codex, gemini
from approvals.policy.importers.conversion import Conversion

_BY_SUFFIX = {".json": claude.convert, ".rules": codex.convert, ".toml": gemini.convert}


def import_files(paths: Sequence[Path]) -> Conversion:
    """The files convert as one, since a refusal in one limits an allow in another."""
    conversion = Conversion()
    for path in paths:
        text = read_text(path)
        convert = _BY_SUFFIX.get(path.suffix.lower())
        if convert is None:
            raise PolicyError(
                f"{path}: expected a name that ends in .json (Claude Code), .rules (Codex) "
                "or .toml (Gemini CLI)"
            )
        try:
            convert(text, path, conversion)
        except RecursionError as error:
            raise PolicyError(f"{path}: nested too deeply") from error
    conversion.settle()
    return conversion
