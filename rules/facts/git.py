"""The branches and the repository that a git command acts on, by git's own rules."""

import re
from functools import cached_property

from approvals.rules.facts.git_settings import settings_in
from approvals.rules.facts.surroundings import Surroundings, Unknown
from approvals.rules.model.repository import Repository, repository_at

_MOVING_VARIABLES = re.compile(r"GIT_(?:DIR|COMMON_DIR|WORK_TREE|NAMESPACE|CEILING_DIRECTORIES)")
_BEARS_ON_FACTS = ("push.", "remote.", "branch.", "url.", "extensions.refstorage")
_URL = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([\w-][\w.-]*)(?::\d+/|[:/])/*([\w./-]+?)(?:\.git)?/*")
_FORGES = ("github.com", "gitlab.com")
_USUAL_DEFAULTS = ("main", "master")


class Git:
    """Each method raises Unknown where git could do something else."""

    def __init__(self, around: Surroundings, folder: str | None) -> None:
        self._around, command = around, around.command
        names = [*around.context.environ, *(command.exported if command else ())]
        real = folder and around.disk.locate(folder)
        top = real and around.disk.work_tree(real)
        found = repository_at(top, around.disk) if top else None
        if found is None or any(map(_MOVING_VARIABLES.fullmatch, names)):
            raise Unknown
        if command and command.argv.base == "git" and command.overrides:
            raise Unknown
        self._folders: Repository = found

    def head(self) -> list[str]:
        """Nothing if no branch is checked out."""
        self._around.require_unchanged("branch")
        own = self._folders.own
        head = (self._around.file(f"{own}/HEAD") or "").strip()
        if re.fullmatch("[0-9a-f]+", head) and not any(
            self._around.disk.exists(f"{own}/rebase-{kind}") for kind in ("merge", "apply")
        ):
            return []
        if not head.startswith("ref: refs/heads/") or head.endswith("/.invalid"):
            raise Unknown
        return [self._not_symbolic(head.removeprefix("ref: refs/heads/"))]

    def default_branches(self) -> list[str]:
        heads = (f"{self._folders.common}/refs/remotes/{name}/HEAD" for name in self._remotes)
        targets = (self._around.file(head) or "" for head in heads)
        known = [text.strip().split("/", 3)[-1] for text in targets if text.startswith("ref: ")]
        return [*_USUAL_DEFAULTS, *(known or ["trunk", "develop"])]

    def repositories(self) -> list[str]:
        return [name for remote in self._remotes for name in self._repositories_of(remote, "url")]

    def forge_repository(self) -> list[str]:
        """The one that gh or glab acts on when none is named."""
        for remote in self._remotes:
            for tool in ("gh", "glab"):
                if resolved := self._last(f"remote.{remote}.{tool}-resolved"):
                    return (
                        self._repositories_of(remote, "url") if resolved == "base" else [resolved]
                    )
        first = next(
            (r for r in ("upstream", "github", "gitlab", "origin") if r in self._remotes), None
        )
        return self._repositories_of(first, "url") if first else self.repositories()

    def remote_repository(self, named: str | None, *, pushing: bool) -> list[str]:
        remote = named or self._default_remote(pushing=pushing)
        if remote not in self._remotes:
            return [self._name_at(remote)]
        has_own = pushing and f"remote.{remote}.pushurl" in self._settings
        return self._repositories_of(remote, "pushurl" if has_own else "url")

    def pushed(self, named: str | None, refspecs: list[str], *, tags: bool) -> list[str]:
        """The destinations. What is no branch keeps its whole name, such as `refs/tags/v1`."""
        remotes = (
            [named]
            if named
            else self._remotes
            if refspecs
            else [self._default_remote(pushing=True)]
        )
        mode = self._last("push.default") or "simple"
        if any(
            f"remote.{r}.{key}" in self._settings for r in remotes for key in ("push", "mirror")
        ):
            raise Unknown
        found = (
            ["refs/tags/*"] if tags or self._last("push.followtags") not in ("", "false") else []
        )
        if refspecs:
            return found + [
                each for refspec in refspecs for each in self._destinations(refspec, mode)
            ]
        if mode not in ("simple", "current", "upstream", "tracking", "nothing"):
            raise Unknown
        return found + [each for branch in self.head() for each in self._mapped(branch, mode)]

    def _destinations(self, refspec: str, mode: str) -> list[str]:
        source, colon, target = refspec.removeprefix("+").partition(":")
        if not re.fullmatch(r"[\w@][\w./@+-]*", target if colon else source) or source == "tag":
            raise Unknown
        if not colon and source in ("HEAD", "@"):
            return self.head()
        name = target if colon else source
        if name.upper().endswith("HEAD") or name == "@":
            raise Unknown
        if name.startswith(("refs/", "tags/", "remotes/")) and not name.startswith("refs/heads/"):
            return list(dict.fromkeys([f"refs/{name.removeprefix('refs/')}", name]))
        branch = re.sub("^(?:refs/)?heads/", "", name)
        refs = {f"refs/{kind}{name}" for kind in ("", "tags/", "remotes/")} - {
            f"refs/heads/{branch}"
        }
        others = sorted(filter(self._has, refs))
        if refspec.startswith("+"):
            mode = "current"  # Git looks for the upstream under the whole word.
        if colon:
            makes_tag = self._has(f"refs/tags/{source}") or source.startswith(
                ("refs/tags/", "tags/")
            )
            # `heads/x` is the branch `x` if the remote has one, and else a new branch of that name.
            spelled = [name] if name.startswith("heads/") else []
            return [branch, *spelled, *others, *([f"refs/tags/{name}"] if makes_tag else [])]
        return others or self._mapped(self._not_symbolic(branch), mode)

    def _mapped(self, branch: str, mode: str) -> list[str]:
        if mode not in ("upstream", "tracking"):
            return [branch]
        self._around.require_unchanged("branch")
        upstreams = self._settings.get(f"branch.{branch}.merge", [branch])
        return [ref.removeprefix("refs/heads/") for ref in upstreams]

    def _not_symbolic(self, branch: str) -> str:
        if (self._around.file(f"{self._folders.common}/refs/heads/{branch}") or "").startswith(
            "ref:"
        ):
            raise Unknown
        return branch

    def _has(self, ref: str) -> bool:
        common = self._folders.common
        packed = self._around.file(f"{common}/packed-refs") or ""
        return self._around.disk.is_file(f"{common}/{ref}") or f" {ref}\n" in packed

    def _default_remote(self, *, pushing: bool) -> str:
        branch = "".join(self.head())
        keys = [f"branch.{branch}.pushremote", "remote.pushdefault"] if pushing else []
        named = next(filter(None, map(self._last, [*keys, f"branch.{branch}.remote"])), None)
        return named or (self._remotes[0] if len(self._remotes) == 1 else "origin")

    def _repositories_of(self, remote: str, key: str) -> list[str]:
        urls = self._settings.get(f"remote.{remote}.{key}", [])
        return [self._name_at(url, is_remote=True) for url in urls or [""]]

    def _name_at(self, url: str, *, is_remote: bool = False) -> str:
        """`owner/name`. On a host that is neither a remote's nor a forge, `host/owner/name`."""
        names = set()
        rewritten = (
            key[len("url.") : key.rindex(".")] + url.removeprefix(prefix)
            for key, prefixes in self._settings.items()
            if key.startswith("url.")
            for prefix in prefixes
            if url.startswith(prefix)
        )
        for each in [*rewritten] or [url]:
            found = _URL.fullmatch(each)
            if not found or ":" not in each or ".." in found[2]:
                raise Unknown
            names.add(
                found[2] if is_remote or found[1].lower() in _FORGES else f"{found[1]}/{found[2]}"
            )
        if len(names) > 1:
            raise Unknown
        return names.pop()

    def _last(self, key: str) -> str:
        return self._settings.get(key, [""])[-1]

    @cached_property
    def _remotes(self) -> list[str]:
        return [key[7:-4] for key in self._settings if re.fullmatch(r"remote\..+\.url", key)]

    @cached_property
    def _settings(self) -> dict[str, list[str]]:
        around = self._around
        around.require_unchanged("repository")
        home = around.variable("HOME") or around.context.home
        if around.variable("GIT_CONFIG_PARAMETERS") or any(
            around.variable(f"GIT_CONFIG_KEY_{n}").lower().startswith(_BEARS_ON_FACTS)
            for n in range(
                min(int(re.sub(r"\D", "", around.variable("GIT_CONFIG_COUNT")) or 0), 1000)
            )
        ):
            raise Unknown
        shared = f"{around.variable('XDG_CONFIG_HOME') or home + '/.config'}/git/config"
        own = around.variable("GIT_CONFIG_GLOBAL")
        paths = [around.variable("GIT_CONFIG_SYSTEM") or "/etc/gitconfig"]
        paths += [own] if own else [shared, f"{home}/.gitconfig"]
        paths += [f"{self._folders.common}/config", f"{self._folders.own}/config.worktree"]
        settings: dict[str, list[str]] = {}
        for path in paths:
            for key, value in settings_in(path, around, _BEARS_ON_FACTS):
                settings.setdefault(key, []).append(value)
        if "extensions.refstorage" in settings:
            raise Unknown
        return settings
