"""Path patterns: gitignore syntax, translated by pathspec and anchored at our own folders."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import chain, takewhile

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from approvals.policy.locations import is_within

_ANCHORS = (("//", "root"), ("~/", "home"), ("$TEMP/", "temp"), ("/", "workspace"))
_WILD = re.compile(r"[*?\[\\]")
_NEVER = "(?!)"
_MOST_ENTRIES = 10_000  # A folder with more than this is taken to hold any name.


@dataclass(frozen=True, slots=True)
class Places:
    """The resolved folders that patterns are anchored at."""

    cwd: str
    home: str
    workspace: str | None
    temp: tuple[str, ...]

    def in_workspace(self, path: str) -> bool:
        return self.workspace is not None and is_within(path, self.workspace)

    def in_temp(self, path: str) -> bool:
        return any(
            is_within(path, temp) and not any(is_within(path, own) for own in self.kept_in(temp))
            for temp in self.temp
        )

    def kept_in(self, temp: str) -> list[str]:
        """A home or workspace that lies in a temp folder is not scratch space."""
        return [own for own in (self.home, self.workspace) if own and is_within(own, temp)]


@dataclass(frozen=True)
class Pattern:
    anchor: str
    glob: str

    @cached_property
    def regex(self) -> str:
        """Matches from just after the anchor's slash."""
        anywhere = self.anchor == "anywhere"
        if self.glob in ("", "**", "**/") or (anywhere and not self.glob.strip("*/")):
            return ""
        rooted = "**/" + self.glob.removeprefix("**/") if anywhere else "/" + self.glob
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(rooted)
        if not isinstance(regex, str):
            raise ValueError(self.glob)
        return regex.removeprefix("^").replace("(?P<ps_d>/)", "/")


@lru_cache(maxsize=4096)
def parse_pattern(text: str) -> Pattern:
    """Raises ValueError for a pattern that could never match."""
    text = "~/" if text == "~" else text
    anchor, body = "workspace" if "/" in text.rstrip("/") else "anywhere", text
    for prefix, name in _ANCHORS:
        if text.startswith(prefix):
            anchor, body = name, text.removeprefix(prefix)
            break
    if text.startswith("**/"):
        anchor = "anywhere"
    if not text.strip():
        raise ValueError("a pattern cannot be empty")
    if {".", ".."} & set(body.split("/")) or "//" in body:
        raise ValueError(f"`{text}` cannot match: leave out `.`, `..` and doubled slashes")
    if re.search(r"(?<!\\)\{.*,.*\}", body):
        raise ValueError(f"`{text}` cannot match: patterns have no braces; list each one")
    if re.match(r"\$[{A-Z]|~\w+/", body):
        raise ValueError(f"`{text}` cannot match: start with `/`, `~/`, `//` or `$TEMP/`")
    if re.search(r"\w\\\w", body):
        raise ValueError(f"`{text}` cannot match: separate folders with `/`")
    pattern = Pattern(anchor, body)
    if "[" in body or "\\" in body:  # Nothing else can fail to translate, which takes time.
        try:
            re.compile(pattern.regex)
        except (ValueError, re.error) as error:
            raise ValueError(
                f"`{text}` cannot match: check its brackets and backslashes"
            ) from error
    return pattern


def literal_pattern(path: str) -> str:
    """The pattern for one relative path, whatever characters it holds."""
    return re.sub(r"([*?\[\]\\{}$ ])", r"\\\1", path)


class PathSet:
    """The paths that some pattern matches and no `!` pattern does.

    Whichever side refuses is read broadly: it ignores case, and a bare name matches anywhere.
    """

    def __init__(self, patterns: Sequence[str], places: Places, *, refusing: bool) -> None:
        wanted = [parse_pattern(text) for text in patterns if not text.startswith("!")]
        excepted = [parse_pattern(text[1:]) for text in patterns if text.startswith("!")]
        broad, narrow = (wanted, excepted) if refusing else (excepted, wanted)
        sites = [site for pattern in broad for site in _sites(pattern, places)]
        self._broad = _compile((_composed(_site_regex(*site)) for site in sites), re.IGNORECASE)
        self._narrow = _compile(_narrow_regex(p, places, outside_too=refusing) for p in narrow)
        self._refusing = refusing
        self._has_bare_exception = not refusing and any(p.anchor == "anywhere" for p in broad)
        self._anchored = [
            (
                f"{folder}/{pattern.glob}".lower().strip("/").split("/"),
                f"{glob.escape(folder)}/{pattern.glob}",
            )
            for folder, pattern in sites
            if pattern.anchor != "anywhere"
        ]
        self._tops = {segments[0] for segments, _ in self._anchored}
        self._wild_top = any(_WILD.search(top) for top in self._tops)

    def matches(self, path: str) -> bool:
        # The slash makes `x/` match `x` itself.
        path = path.rstrip("/") + "/"
        if self._refusing:
            return bool(self._broad.match(_composed(path))) and not self._narrow.match(path)
        return bool(self._narrow.match(path)) and not self._broad.match(_composed(path))

    def matches_below(self, folder: str, names: Sequence[str] = (), *, new: bool = False) -> bool:
        """Whether a refusing pattern is anchored below `folder`, at a file that fits `names`.

        Those globs pick among the files that exist, or name `new` files in `folder` itself.
        """
        for next_segment, whole in self._anchored_below(folder):
            if not names or any(
                _could_be_named(whole, name) or (new and _globs_overlap(next_segment, name.lower()))
                for name in names
            ):
                return not self._narrow.match(folder + "/")
        return False

    def matches_all_below(self, folder: str) -> bool:
        """Whether an allowing set holds `folder` with no exception anywhere in it."""
        excepted = self._has_bare_exception and not os.path.isfile(folder)
        return self.matches(folder) and not excepted and not self._anchored_below(folder)

    def _anchored_below(self, folder: str) -> list[tuple[str, str]]:
        """For each pattern that leads through `folder`: its next segment, and all of it."""
        above = folder.lower().split("/")[1:] if folder != "/" else []
        if above and above[0] not in self._tops and not self._wild_top:
            return []
        return [
            ("*" if "**" in segments[: len(above)] else segments[len(above)], whole)
            for segments, whole in self._anchored
            if _leads_to(above, segments)
        ]


def folders_named(patterns: Sequence[str], places: Places) -> frozenset[str]:
    """Each of these literal folders, and every folder above one, in lower case."""
    found: set[str] = set()
    for text in patterns:
        for folder, pattern in _sites(parse_pattern(text), places):
            segments = f"{folder}/{pattern.glob}".lower().rstrip("/").split("/")
            found.update("/".join(segments[: n + 1]) or "/" for n in range(len(segments)))
    return frozenset(found)


def anchors_of(anchor: str, places: Places) -> tuple[str, ...]:
    """The folders that an anchor stands for, with no slash at the end."""
    return {
        "root": ("",),
        "home": (places.home.rstrip("/"),),
        "temp": places.temp,
        "workspace": ((places.workspace or places.cwd).rstrip("/"),),
    }[anchor]


def _leads_to(above: list[str], segments: list[str]) -> bool:
    for name, segment in zip(above, segments, strict=False):
        if segment == "**":
            return True
        if name != segment and not (_WILD.search(segment) and _segment_matches(name, segment)):
            return False
    return len(above) < len(segments)


def _segment_matches(name: str, segment: str) -> bool:
    return fnmatchcase(name, re.sub(r"\\(.)", r"[\1]", segment))


def _globs_overlap(one: str, other: str) -> bool:
    """Whether a name could fit both, going by the text before and after their wildcards."""
    if not _WILD.search(one):
        return fnmatchcase(one, other)
    ours, theirs = (re.split(r"[*?\[\]\\]", each) for each in (one, other))
    starts, ends = sorted((ours[0], theirs[0]), key=len), sorted((ours[-1], theirs[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


def _could_be_named(pattern: str, name: str) -> bool:
    """A search by name finds only what exists: such a file, a folder above it, or one in it."""
    for path in glob.iglob(re.sub(r"\\(.)", r"[\1]", pattern), include_hidden=True):
        below = (entry for _, folders, files in os.walk(path) for entry in (*folders, *files))
        for count, entry in enumerate(chain(path.split("/"), below)):
            if count > _MOST_ENTRIES or fnmatchcase(entry.lower(), name.lower()):
                return True
    return "**" in pattern


def _sites(pattern: Pattern, places: Places) -> list[tuple[str, Pattern]]:
    """The folders that a refusing pattern starts from, including where its links lead."""
    if pattern.anchor == "anywhere":
        return [("", pattern)]
    folders = anchors_of(pattern.anchor, places)
    sites = [(folder, pattern) for folder in folders]
    literal = "/".join(takewhile(lambda part: not _WILD.search(part), pattern.glob.split("/")))
    for folder in folders:
        written = f"{folder}/{literal}".rstrip("/")
        real = os.path.realpath(written or "/")
        if real != (written or "/") and not real.startswith("/dev/"):
            rest = pattern.glob.removeprefix(literal)
            sites.append(("", parse_pattern(f"/{literal_pattern(real)}{rest}")))
    return sites


def _site_regex(folder: str, pattern: Pattern) -> str:
    return re.escape(folder + "/") + pattern.regex


def _narrow_regex(pattern: Pattern, places: Places, *, outside_too: bool) -> str:
    workspace = re.escape(places.workspace + "/") if places.workspace else _NEVER
    temps = [
        "".join(f"(?!{re.escape(own + '/')})" for own in places.kept_in(temp))
        + re.escape(temp + "/")
        for temp in places.temp
    ]
    starts = {
        "root": ["/"],
        "home": [re.escape(places.home.rstrip("/") + "/")],
        "temp": temps,
        "workspace": [workspace],
        # Folders above the workspace must not satisfy a bare name.
        "anywhere": [workspace, f"(?!{workspace})/"] if outside_too else [workspace, *temps],
    }[pattern.anchor]
    regex = pattern.regex
    if outside_too and pattern.anchor == "anywhere" and re.fullmatch(r"[^/]*\.[^/]*", pattern.glob):
        # `!*.pub` is about files: a folder of that name must not free the keys inside it.
        regex = regex.removesuffix("(?:/|$)") + r"/\Z"
    return f"(?:{'|'.join(starts) or _NEVER}){regex}"


def _composed(text: str) -> str:
    """macOS opens the same file whichever way an accent is encoded."""
    return unicodedata.normalize("NFC", text)


def _compile(regexes: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    # DOTALL, or a newline in a name would hide the rest of the path.
    return re.compile("|".join(regexes) or _NEVER, flags | re.DOTALL)
