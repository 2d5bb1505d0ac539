"""Safety copies on disk: a folder each, with a manifest and one file of bytes. Owner only."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from dataclasses import dataclass, field, replace

from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError, newer_format
from afterword.signs.unsaved.store import Store, copies_folder

FORMAT = 1
MAX_TOTAL_BYTES = 2 * 2**30
# In place of a sign's id, on a copy that no sign spoke of.
ROUTINE = "routine"


@dataclass(frozen=True, slots=True)
class Item:
    """One saved thing, whose bytes follow the previous item's.

    `kind` is file, link or folder (`name` is its path), staged (a path from the root), branch
    (its name) or stash (its checkout). The bytes of the last two are a pack, and `commit` its tip.
    """

    kind: str
    name: str
    mode: int
    size: int
    sha256: str
    commit: str = ""


@dataclass(frozen=True, slots=True)
class Copy:
    """`root` is the checkout. If the call removed it, `head` and `branch` say what it was on.

    `during` is the call. A routine copy's bytes are in a `store`, under the ids in `sha256`.
    """

    sign: str
    root: str
    common: str
    at: float
    expires: float
    head: str = ""
    branch: str = ""
    id: str = ""
    items: list[Item] = field(default_factory=list)
    during: str = ""
    store: str = ""

    def contents(self) -> list[tuple[Item, bytes]]:
        """Each item with its bytes, all checked before any is used."""
        if self.store:
            read = [(item, Store(self.store).get(item.sha256)) for item in self.items]
            contents = [(item, data) for item, data in read if data is not None]
        else:
            with open(os.path.join(copies_folder(), self.id, "data"), "rb") as file:
                whole = [(item, file.read(item.size)) for item in self.items]
            contents = [
                (i, data) for i, data in whole if hashlib.sha256(data).hexdigest() == i.sha256
            ]
        if len(contents) < len(self.items):
            raise AfterwordError("damaged_copy", f"The safety copy {self.id} is damaged.")
        return contents


class Draft:
    """A copy that is being written. It appears whole, or not at all."""

    def __init__(self) -> None:
        os.makedirs(copies_folder(), 0o700, exist_ok=True)
        self.folder = os.path.join(copies_folder(), f"draft-{os.urandom(6).hex()}")
        os.mkdir(self.folder, 0o700)
        self.items: list[Item] = []
        self.size = 0
        self._data = open(os.path.join(self.folder, "data"), "wb", opener=_private)  # noqa: SIM115

    def __enter__(self) -> Draft:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._data.close()
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def add(self, kind: str, name: str, data: bytes, mode: int = 0, commit: str = "") -> None:
        self._data.write(data)
        self.size += len(data)
        self.items.append(
            Item(kind, name, mode, len(data), hashlib.sha256(data).hexdigest(), commit)
        )

    def keep(self, about: Copy) -> Copy:
        """The id follows from the content, so saving the same work again only renews it."""
        self._data.close()
        names = [(i.kind, i.name, i.mode, i.commit or i.sha256) for i in self.items]
        identity = hashlib.sha256(json.dumps([about.root, about.head, names]).encode())
        copy = replace(about, id=identity.hexdigest()[:10], items=self.items)
        manifest = {"format": FORMAT, **_fields(copy), "items": list(map(_fields, self.items))}
        del manifest["store"]
        with open(os.path.join(self.folder, "manifest.json"), "w", opener=_private) as file:
            file.write(json.dumps(manifest))
        place = os.path.join(copies_folder(), copy.id)
        try:
            os.rename(self.folder, place)
        except OSError:
            for name in ("data", "manifest.json"):
                os.replace(os.path.join(self.folder, name), os.path.join(place, name))
        # Expiry is the folder's time too, so that sweeping need not read any manifest.
        os.utime(place, (copy.expires, copy.expires))
        return copy


def _fields(value: Item | Copy) -> dict[str, object]:
    return {name: getattr(value, name) for name in value.__slots__}


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def load(copy_id: str) -> Copy:
    path = os.path.join(copies_folder(), copy_id, "manifest.json")
    missing = AfterwordError(
        "no_such_copy",
        f"There is no safety copy {copy_id}; it may have expired.",
        "`afterword signs restore` lists the copies.",
    )
    if not copy_id.isalnum() or not os.path.exists(path):
        raise missing
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        if fields.pop("format") > FORMAT:
            raise newer_format(f"A newer afterword made the copy {copy_id}.")
        copy = Copy(**{**fields, "items": [Item(**item) for item in fields["items"]]})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AfterwordError("damaged_copy", f"The safety copy {copy_id} is damaged.") from error
    if copy.expires <= time.time():
        raise missing
    return copy


def all_ids() -> list[str]:
    folder = copies_folder()
    return [name for name in os.listdir(folder) if name.isalnum()] if os.path.isdir(folder) else []


def expire() -> int:
    """Delete the copies whose time is up, and the oldest beyond 2 GB. Returns the bytes left."""
    if not os.path.isdir(copies_folder()):
        return 0
    now, total, found = time.time(), 0, []
    for entry in os.scandir(copies_folder()):
        try:
            data = os.stat(os.path.join(entry.path, "data"))
            ends = entry.stat().st_mtime
        except OSError:
            continue
        # A draft, or a copy whose time is just being set, is left alone for a while.
        is_settled = entry.name.isalnum() and not data.st_mtime <= ends < data.st_mtime + 60
        found.append((data.st_mtime, data.st_size, ends if is_settled else ends + DAY, entry.path))
    for _, size, ends, path in sorted(found, reverse=True):
        if ends <= now or (total and total + size > MAX_TOTAL_BYTES):
            shutil.rmtree(path, ignore_errors=True)
        else:
            total += size
    return total
