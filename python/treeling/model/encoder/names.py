"""This module reads an encoder's name: a folder, or NAME or NAME@REVISION on the Hub."""

import re
from pathlib import Path
from typing import NamedTuple, Self

# What the recipes' encoders mean without a revision. Stored models rest on it: never change one.
SHIPPED_COMMITS = {
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
}
_HUB_NAME = re.compile(r"((?:\w[\w.-]*/)?\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


class HubName(NamedTuple):
    """A Hub name is a repository on the Hugging Face Hub, with a revision if one is known."""

    repository: str
    revision: str | None  # a branch, a tag or a commit

    @classmethod
    def parse(cls, name: str) -> Self | None:
        """Return the parts of a name on the Hub, or None for a path.

        A shipped encoder without a revision gets its commit.
        """
        match = _HUB_NAME.fullmatch(name)
        if not match or Path(name).exists():
            return None
        return cls(match[1], match[2] or SHIPPED_COMMITS.get(match[1]))

    @property
    def is_pinned(self) -> bool:
        """Return whether the revision is a full commit hash."""
        return bool(re.fullmatch("[0-9a-f]{40}", self.revision or ""))


def without_revision(name: str) -> str:
    """Return a name on the Hub without its @REVISION, and a path as it is."""
    hub_name = HubName.parse(name)
    return hub_name.repository if hub_name else name


def is_same_base(one: str, other: str) -> bool:
    """Return whether two names stand for one encoder. A name with no revision matches any."""
    first, second = HubName.parse(one), HubName.parse(other)
    if not (first and second):
        return one == other
    revisions = {first.revision, second.revision} - {None}
    return first.repository == second.repository and len(revisions) < 2
