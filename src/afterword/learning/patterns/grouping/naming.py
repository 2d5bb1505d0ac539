"""Give each group the id that its notes had before, so that an id survives regrouping."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

PREFIX = "p-"
DIGITS = 8


def name_groups(
    groups: Sequence[Sequence[str]],
    before: Mapping[str, str],
    registered: Collection[str],
    fixed: Collection[str],
) -> dict[str, str]:
    """The pattern id of each wording. A group lists its wordings' keys, oldest first.

    A wording never leaves a `fixed` pattern, one that somebody acted on, and brings the
    unregistered wordings of its group in. Any other id goes to the group that has most of its
    wordings, and a group with a choice keeps a registered id.
    """
    after = {key: before[key] for keys in groups for key in keys if before.get(key) in fixed}
    loose = [[key for key in keys if key not in after] for keys in groups]
    hosts = [Counter(after[key] for key in keys if key in after) for keys in groups]
    claims = [
        (old not in registered, -share, index, old)
        for index, keys in enumerate(loose)
        for old, share in Counter(before[key] for key in keys if key in before).items()
        if old in registered or not hosts[index]
    ]
    names: dict[int, str] = {}
    given: set[str] = set()
    for _, _, index, old in sorted(claims):
        if index not in names and old not in given:
            names[index] = old
            given.add(old)
    taken = {*before.values(), *registered, *fixed}
    for index, keys in enumerate(loose):
        if not keys:
            continue
        if index not in names:
            names[index] = hosts[index].most_common(1)[0][0] if hosts[index] else _new(keys, taken)
        after |= dict.fromkeys(keys, names[index])
    return after


def founding_id(key: str) -> str:
    """A new id comes from the group's oldest wording, so that two machines make the same one."""
    return PREFIX + key[:DIGITS]


def _new(keys: Sequence[str], taken: set[str]) -> str:
    name = founding_id(keys[0])
    while name in taken:
        name = founding_id(hashlib.sha256(f"{name}{keys[0]}".encode()).hexdigest())
    taken.add(name)
    return name
