"""Finds the policy's files, layer by layer, and merges them."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from approvals.policy import locations
from approvals.policy.catalog.entries import Program
from approvals.policy.catalog.lookup import Catalog, built_in_names
from approvals.policy.documents import Document, nearest, read_text
from approvals.policy.errors import PolicyError
from approvals.policy.loading.audiences import merge_audiences
from approvals.policy.model import Contents, Layer, Policy, Rule, Source
from approvals.policy.outcome import Outcome
from approvals.policy.patterns import literal_pattern
from approvals.policy.schema import Lock, PolicyFile

MAX_FILES = 64
SELF_APPROVAL = "self-approval"


def load_policy(
    *policies: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None
) -> Policy:
    """Merge the built-in, system, user and workspace layers with these files or presets.

    `workspace` defaults to that of the working folder. Its `approvals.yaml` gives only its
    refusing rules, because trust is kept in the store: `Gate` reads that. Raises PolicyError.
    """
    home, given = os.path.realpath(Path.home()), workspace and os.fspath(workspace)
    folder = locations.find_workspace(os.getcwd(), home, given or None)
    return merge_layers(read_layers([os.fspath(policy) for policy in policies], folder))


def read_layers(
    policies: Sequence[str], workspace: str | None, environ: Mapping[str, str] = os.environ
) -> list[Source]:
    sources = [_parse(read_text(locations.DATA / "builtin.yaml"), "built-in", "built-in", None)]
    optional: list[tuple[Layer, Path]] = [
        ("system", locations.SYSTEM_POLICY),
        ("user", locations.user_policy(environ)),
    ]
    if workspace:
        optional.append(("workspace", Path(workspace, locations.WORKSPACE_POLICY)))
    for layer, path in optional:
        if _is_present(path):
            sources += _read_with_extends([str(path)], layer)
    return sources + _read_with_extends(policies, "given")


def merge_layers(
    sources: Sequence[Source],
    trusted: Collection[str] = (),
    environ: Mapping[str, str] = os.environ,
) -> Policy:
    """`trusted` holds the workspace digests that `approvals policy trust` recorded."""
    own = [source for source in sources if source.layer == "workspace"]
    # Presets are ours, so an upgrade that changes one does not undo the trust.
    digest = _digest(source.digest for source in own if source.path) if own else None
    whole = _merge(sources, [], digest, None, environ)
    if not own or digest in trusted:
        return whole
    others = [source for source in sources if source.layer != "workspace"]
    return _merge(others, own, digest, whole, environ)


def system_store() -> str | None:
    """The store that the system layer prescribes, whatever state the other layers are in."""
    if not _is_present(locations.SYSTEM_POLICY):
        return None
    sources = _read_with_extends([str(locations.SYSTEM_POLICY)], "system")
    return next((source.content.store for source in sources if source.content.store), None)


def preset_names() -> list[str]:
    return sorted(path.stem for path in (locations.DATA / "presets").glob("*.yaml"))


def _is_present(path: Path) -> bool:
    """Only plain absence may skip a layer: a folder that cannot be searched may hide rules."""
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from error
    return not locations.marks_placeholder(mode)


def _read_with_extends(names: Sequence[str], layer: Layer) -> list[Source]:
    found: dict[str, Source] = {}
    pending = [(name, Path(), "") for name in names]
    presets = preset_names() if pending else []
    while pending:
        name, folder, where = pending.pop(0)
        is_preset = name in presets
        path = locations.DATA / "presets" / f"{name}.yaml" if is_preset else _locate(name, folder)
        if str(path) in found:
            continue
        if not os.path.lexists(path):
            raise PolicyError(f"{where}no preset or file `{name}`{nearest(name, presets)}")
        if len(found) == MAX_FILES:
            raise PolicyError(f"{where}more than {MAX_FILES} files extend each other")
        label, kept = (f"preset {name}", None) if is_preset else (str(path), str(path))
        source = found[str(path)] = _parse(read_text(path), label, layer, kept)
        for index, extended in enumerate(source.content.extends):
            pending.append((extended, path.parent, source.document.where("extends", index) + ": "))
    return list(found.values())


def _locate(name: str, folder: Path) -> Path:
    return Path(os.path.abspath(folder / os.path.expanduser(name)))


@lru_cache(maxsize=64)
def _parse(text: str, name: str, layer: Layer, path: str | None) -> Source:
    document = Document.parse(text, name, shipped=path is None)
    content = document.validate(PolicyFile)
    seen = set()
    for index, rule in enumerate(content.rules):
        if rule.id in seen:
            raise PolicyError(f"{document.where('rules', index)}: the id `{rule.id}` is used twice")
        seen.add(rule.id)
    for key in ("lock", "store"):
        if layer != "system" and getattr(content, key) is not None:
            raise PolicyError(f"{document.where(key)}: only the system layer may set `{key}`")
    return Source(document, content, layer, path, _digest([text]))


def _merge(
    sources: Sequence[Source],
    untrusted: Sequence[Source],
    workspace_digest: str | None,
    if_trusted: Policy | None,
    environ: Mapping[str, str],
) -> Policy:
    everything = (*sources, *untrusted)
    lock = _merge_locks(sources)
    audiences = merge_audiences(sources, lock)
    if if_trusted is None:
        _check_audience_names(sources, list(audiences))
    ours = [source for source in sources if source.layer in ("built-in", "system")]
    loosening = sources if lock.allow_rules else ours
    tightening = [source for source in everything if source not in loosening]
    rules = [_protect(rule, everything, environ) for rule in _enabled_rules(loosening, tightening)]
    # Describing a program as harmless must not get it past the system's ban on executing.
    bans_executing = any("execute" in audience.system_denies for audience in audiences.values())
    bans_executing |= any(r.layer == "system" and "execute" in r.entry.effect for r in rules)
    marks = [f"{source.layer} {source.digest}" for source in everything]
    if untrusted:
        marks.append("untrusted")
    merged = Contents(
        sources=everything,
        rules=tuple(rules),
        audiences=audiences,
        catalog=Catalog(_added_programs(ours if bans_executing else loosening)),
        lock=lock,
        store=next((source.content.store for source in sources if source.content.store), None),
        workspace_digest=workspace_digest,
        if_trusted=if_trusted,
    )
    return Policy(_digest(sorted(marks)), merged)


def _enabled_rules(sources: Sequence[Source], untrusted: Sequence[Source]) -> Iterator[Rule]:
    ours = {r.id: r for s in (*sources, *untrusted) if s.path is None for r in s.content.rules}
    disabled_by: dict[str, set[Layer]] = {}
    for source in sources:
        for index, name in enumerate(source.content.disable):
            where = source.document.where("disable", index)
            if name not in ours and name not in _preset_rule_ids():
                hint = nearest(name, list(ours))
                raise PolicyError(f"{where}: `{name}` is no default or preset rule{hint}")
            if (
                name in ours
                and ours[name].outcome is Outcome.HARD_DENY
                and source.layer != "system"
            ):
                raise PolicyError(f"{where}: only the system layer may disable the guard `{name}`")
            disabled_by.setdefault(name, set()).add(source.layer)
    for position, source in enumerate((*sources, *untrusted)):
        for index, entry in enumerate(source.content.rules):
            layers = disabled_by.get(entry.id, set()) if source.path is None else set()
            disabled = "system" in layers if source.layer == "system" else bool(layers)
            if not disabled and (position < len(sources) or entry.outcome is not Outcome.ALLOW):
                yield Rule(entry, source.document.where("rules", index), source.layer)


def _preset_rule_ids() -> set[str]:
    presets = _read_with_extends(preset_names(), "given")
    return {rule.id for source in presets for rule in source.content.rules}


def _protect(rule: Rule, sources: Sequence[Source], environ: Mapping[str, str]) -> Rule:
    """Adds to the self-approval guard the paths that are known only on this machine."""
    if rule.layer != "built-in" or rule.entry.id != SELF_APPROVAL:
        return rule
    packages = {Path(__file__).parents[2], Path(__file__).resolve().parents[2]}
    scripts = Path(sysconfig.get_path("scripts"))
    paths = [
        *(source.path for source in sources if source.path),
        locations.config_folder(environ),
        locations.state_folder(environ),
        *locations.moved_agent_settings(environ),
        *(package / name for package in packages for name in ("policy", "rules", "runner")),
        sysconfig.get_path("purelib"),  # Our libraries, and the `.pth` files that Python runs.
        *(scripts / name for name in ("approvals", "approvals-hook")),
        Path(sys.prefix, "pyvenv.cfg"),
    ]
    write = rule.entry.write + [f"/{literal_pattern(str(path))}" for path in paths]
    return Rule(replace(rule.entry, write=write), rule.where, rule.layer)


def _check_audience_names(sources: Sequence[Source], known: list[str]) -> None:
    for source in sources:
        content = source.content
        uses: list[tuple[str | None, tuple[str | int, ...]]] = [
            *(
                (a, ("rules", i, "audiences"))
                for i, r in enumerate(content.rules)
                for a in r.audiences
            ),
            *((test.audience, ("tests", i, "audience")) for i, test in enumerate(content.tests)),
            (content.lock.audience if content.lock else None, ("lock", "audience")),
        ]
        for name, location in uses:
            if name is not None and name not in known:
                where = source.document.where(*location)
                raise PolicyError(f"{where}: no audience `{name}`{nearest(name, known)}")


def _merge_locks(sources: Sequence[Source]) -> Lock:
    locks = [source.content.lock for source in sources if source.content.lock]
    audiences = {lock.audience for lock in locks if lock.audience}
    if len(audiences) > 1:
        raise PolicyError(f"{locations.SYSTEM_POLICY}: several audiences are locked")
    return Lock(
        audience=next(iter(audiences), None),
        yolo=all(lock.yolo for lock in locks),
        grants=all(lock.grants for lock in locks),
        allow_rules=all(lock.allow_rules for lock in locks),
    )


def _added_programs(sources: Sequence[Source]) -> dict[str, Program]:
    programs: dict[str, Program] = {}
    described: dict[str, Program] = {}
    for source in sources:
        for names, program in source.content.programs.items():
            for name in names.replace("|", " ").split():
                if built_in_names().find(name) or described.setdefault(name, program) != program:
                    where = source.document.where("programs", names)
                    raise PolicyError(f"{where}: `{name}` is in the catalog already")
            programs[names] = program
    return programs


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
