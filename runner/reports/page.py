"""The audit as one HTML page that loads nothing and sends nothing."""

import hashlib
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path

from approvals.runner.durations import local_time
from approvals.runner.reports.markup import Html, tag
from approvals.runner.reports.overview import Overview, Tallies
from approvals.runner.store import SavedGrant
from approvals.runner.terminal import abridged

_DATA = Path(__file__).parent / "data"
_LABELS = {"allow": "Allowed", "needs_approval": "Asked", "deny": "Denied", "hard_deny": "Guarded"}
_TOP = 8
_MOST_BARS = 48


def render_page(overview: Overview, grants: Sequence[SavedGrant], scope: str) -> str:
    """`scope` says in words which records were selected."""
    style, script = ((_DATA / name).read_text("utf-8") for name in ("report.css", "report.js"))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Approvals audit"),
        tag("style", Html(style)),
    )
    written = f"{scope} · written {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
    main = tag(
        "main",
        tag("header", tag("h1", "Approvals audit"), tag("p.note", written)),
        _totals(overview),
        tag("section", tag("h2", "Outcomes over time"), *_chart(overview)),
        tag(
            "div.panels",
            _panel("Most refused", _tallies(overview.refused), "Nothing was refused."),
            _panel("Ran only by yolo", _tallies(overview.by_yolo), "Nothing needed yolo."),
            _panel("Runs with denials", _runs(overview), "No run met a denial."),
            _panel("Unused grants", _unused(grants), "No grant lies unused."),
        ),
        _decisions(overview),
    )
    body = tag("body", main, tag("script", Html(script)))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _totals(overview: Overview) -> Html:
    figures = [
        ("div.total", overview.outcomes.total(), "Decisions"),
        *((f"div.total.{key}", overview.outcomes[key], name) for key, name in _LABELS.items()),
        ("div.total.yolo", overview.yolo_calls, "By yolo"),
    ]
    cards = (tag(card, tag("b", f"{n:,}"), tag("span", name)) for card, n, name in figures)
    return tag("div.totals", *cards)


def _chart(overview: Overview) -> list[Html]:
    if not overview.by_hour:
        return [tag("p.note", "No decisions were recorded.")]
    first, last = min(overview.by_hour), max(overview.by_hour)
    if last - first < timedelta(hours=_MOST_BARS):
        step, unit, form = timedelta(hours=1), "hour", "%b %d, %H:%M"
    else:
        first = first.replace(hour=0)
        days = ceil(((last - first).days + 1) / _MOST_BARS)
        step, unit, form = timedelta(days), f"{days} days" if days > 1 else "day", "%b %d, %Y"
    bars: dict[int, Counter[str]] = defaultdict(Counter)
    for hour, outcomes in overview.by_hour.items():
        bars[(hour - first) // step] += outcomes
    peak, width = max(bar.total() for bar in bars.values()), max(bars) + 1
    shapes = (_bar(n, bar, peak, f"{first + n * step:{form}}") for n, bar in bars.items())
    caption = f"One bar per {unit}; the tallest is {peak:,}"
    frame = {"viewBox": f"0 0 {width} {peak}", "preserveAspectRatio": "none"}
    ends = (f"{first:{form}}", caption, f"{first + (width - 1) * step:{form}}")
    return [
        tag("svg", *shapes, role="img", aria_label=caption, **frame),
        tag("div.axis.note", *(tag("span", text) for text in ends)),
    ]


def _bar(position: int, outcomes: Counter[str], peak: int, when: str) -> Html:
    counts = ", ".join(f"{outcomes[key]:,} {name.lower()}" for key, name in _LABELS.items())
    parts, top = [tag("title", f"{when}: {counts}")], peak
    for key in _LABELS:
        top -= outcomes[key]
        parts.append(tag(f"rect.{key}", x=position + 0.12, y=top, width=0.76, height=outcomes[key]))
    return tag("g", *parts)


def _panel(title: str, items: list[Html], if_empty: str) -> Html:
    parts = [tag("ul", *items[:_TOP]) if items else tag("p.note", if_empty)]
    if rest := items[_TOP : _TOP + 200]:
        label = f"{len(rest):,} more" + f" of {len(items):,}" * (len(items) > _TOP + len(rest))
        parts.append(tag("details", tag("summary", label), tag("ul", *rest)))
    return tag("section", tag("h2", title), *parts)


def _item(badge: str, subject: str, note: str, commands: Iterable[str] = ()) -> Html:
    fixes = (tag("code.fix", command) for command in commands)
    text = tag("div", tag("code", abridged(subject, 200)), " ", tag("span.note", note), *fixes)
    return tag("li", tag("span.count", badge), text)


def _tallies(tallies: Tallies) -> list[Html]:
    return [
        _item(
            f"{tally.calls:,}",
            tally.target,
            tally.kind + f" · rule {tally.rule}" * bool(tally.rule),
            (fix for fix, _ in tally.fixes.most_common(1)),
        )
        for tally in sorted(tallies.values(), key=lambda tally: -tally.calls)
    ]


def _runs(overview: Overview) -> list[Html]:
    denied = (run for run in overview.runs.values() if run.denials)
    return [
        _item(f"{run.denials:,} of {run.calls:,}", run.name, f"{run.audience} · {run.place}")
        for run in sorted(denied, key=lambda run: run.last_denial, reverse=True)
    ]


def _unused(grants: Sequence[SavedGrant]) -> list[Html]:
    return [
        _item(
            f"#{grant.id}",
            grant.phrase,
            f"{grant.audience} · added {local_time(grant.added_at)[:10]}",
            [f"approvals revoke {grant.id}"],
        )
        for grant in grants
        if not grant.uses and not grant.expired
    ]


def _decisions(overview: Overview) -> Html:
    rows = [
        tag(
            "tr",
            tag("td.time", local_time(row.time)),
            tag("td", tag(f"span.pill.{row.outcome}", _LABELS.get(row.outcome, row.outcome))),
            tag("td.call", tag("code", row.call)),
            tag("td.note", row.why.replace("_", " ")),
            tag("td.note.run", row.run),
            data_outcome=row.outcome,
        )
        for row in reversed(overview.latest)
    ]
    choices = {"": "All outcomes", **_LABELS}
    options = (tag("option", name, value=key) for key, name in choices.items())
    filters = tag(
        "div.filters",
        tag("input", id="search", type="search", placeholder="Filter", aria_label="Filter"),
        tag("select", *options, id="outcome", aria_label="Outcome"),
        tag("span.note", id="shown", aria_live="polite"),
    )
    headings = (tag("th", name) for name in ("Time", "Outcome", "Call", "Why", "Run"))
    total = overview.outcomes.total()
    title = (
        "Decisions" if len(rows) == total else f"The latest {len(rows):,} of {total:,} decisions"
    )
    table = tag("table", tag("thead", tag("tr", *headings)), tag("tbody", *rows))
    return tag("section", tag("h2", title), filters, table)
