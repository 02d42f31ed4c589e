"""The lists of names beside the catalog, such as variables.yaml and names.yaml."""

from functools import cache, lru_cache

from approvals.policy.catalog.lookup import NameTable
from approvals.policy.documents import Document
from approvals.policy.locations import DATA


@lru_cache(maxsize=4096)
def is_listed(key: str, word: str, file: str = "names.yaml") -> bool:
    names = _lists(file).get(key)
    return names is not None and names.find(word) is not None


@cache
def _lists(file: str) -> dict[str, NameTable[None]]:
    lists = Document.parse((DATA / file).read_text(encoding="utf-8"), file, shipped=True).data
    return {key: NameTable([(names, None)]) for key, names in lists.items()}
