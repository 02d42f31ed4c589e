"""Finds conditions that can never hold, and phrases that only look like conditions."""

from collections.abc import Iterator

from approvals.policy.catalog.facts import has_fact, sources_of
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.outcome import Outcome
from approvals.policy.schema import RuleEntry
from approvals.rules.commands.phrases import Clause, parse_phrase

_OF_COMMANDS = ("branch", "repository", "endpoint", "context", "method")


def impossible_facts(rule: RuleEntry, catalog: Catalog) -> Iterator[str]:
    clauses = [parse_phrase(text, catalog).clauses[-1] for text in rule.command]
    for fact in {**rule.when, **rule.unless}:
        if fact in ("method", "port"):
            is_possible = rule.connect or rule.command or "connect" in rule.effect
        elif fact in _OF_COMMANDS:
            has_it = any(has_fact(each.base, each.subcommands, fact) for each in clauses)
            is_possible = has_it or not {"execute", "query", "destroy"}.isdisjoint(rule.effect)
        else:
            is_possible = not fact.startswith("input.") or not rule.command or rule.tool
        if not is_possible:
            yield f"nothing that this rule matches has the fact `{fact}`"


def seeming_conditions(rule: RuleEntry, catalog: Catalog) -> Iterator[str]:
    """Refusing `git push main` misses a plain `git push` on main, and so does excepting it."""
    for text in rule.except_ if rule.outcome is Outcome.ALLOW else rule.command:
        clause = parse_phrase(text, catalog).clauses[-1]
        if fact := next((fact for fact in _OF_COMMANDS if _spells(clause, fact)), None):
            yield f"`{text}` matches only where those words are typed; use a condition on `{fact}`"


def _spells(clause: Clause, fact: str) -> bool:
    sources = sources_of(clause.base, clause.subcommands, fact) or []
    if clause.operands and ("git pushed" in sources or sources == ["git head"]):
        return True
    return any(
        g.option and g.values and set(g.option.spellings) & set(sources) for g in clause.given
    )
