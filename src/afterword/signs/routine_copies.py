"""The routine copies as a person meets them: listed, brought back, and dropped to make room."""

import contextlib
import hashlib
import json
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from afterword.core.clock import DAY
from afterword.core.files import replace_file
from afterword.core.gitfiles.repository import read_regular
from afterword.signs.copies import ROUTINE, Copy, Item
from afterword.signs.unsaved.change import stored
from afterword.signs.unsaved.snapshot import BLOB, IGNORED, MAKER, NAMED, STANDING, gone
from afterword.signs.unsaved.store import FORMAT, Store, routine_folder

_BLOCK = 4_096
_LOCK_SECONDS = 10
# A call that is under way may still need a version that nothing else names.
_GRACE_SECONDS = 3_600.0


def routine_copies() -> list[Copy]:
    """Those of every checkout, newest first. Of equal ones, that whose command is known stays."""
    copies: dict[str, Copy] = {}
    for store in _stores():
        for record in (*_records(store), *_since_last_look(store)):
            copy = _as_copy(store, record)
            if copy.items and (copy.during or copy.id not in copies):
                copies[copy.id] = copy
    return sorted(copies.values(), key=lambda copy: -copy.at)


def _since_last_look(store: Store) -> list[dict[str, Any]]:
    """What has gone that no event has seen go: a call was cut short, or a person did it."""
    latest = store.load()
    about, versions = latest.get("about"), latest.get("versions", {})
    if not about or about["expires"] <= time.time():
        return []
    items = stored(versions, gone(about["root"], versions, {}))
    return [about | {"at": _time(store.folder + "/latest"), "during": "", "items": items}]


def _as_copy(store: Store, record: dict[str, Any]) -> Copy:
    root = record["root"]
    items = [
        Item(
            kind,
            name if kind == "staged" else os.path.normpath(os.path.join(root, name)),
            mode,
            size,
            blob,
            commit=blob if kind == "stash" else "",
        )
        for kind, name, mode, size, blob in record["items"]
        if store.has(blob)
    ]
    identity = hashlib.sha256(json.dumps([root, record["items"]]).encode()).hexdigest()[:10]
    times = record["at"], record["expires"]
    return Copy(
        ROUTINE,
        root,
        record["common"],
        *times,
        id=identity,
        items=items,
        during=record["during"],
        store=store.folder,
    )


def _stores() -> list[Store]:
    folder = routine_folder()
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [Store(os.path.join(folder, name)) for name in names if name.isalnum()]


def _records(store: Store) -> Iterator[dict[str, Any]]:
    """Oldest first, without those that are torn or have expired."""
    for line in (read_regular(store.history) or b"").split(b"\n"):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            if record["format"] == FORMAT and record["expires"] > time.time():
                yield record


def forget_session(session: str) -> None:
    """Take out its commands, and the note of which files it wrote. The versions stay."""
    for store in _stores():
        with store.lock(_LOCK_SECONDS):
            latest = store.load()
            versions = latest.get("versions", {})
            others = {name: v for name, v in versions.items() if v[MAKER][1:] != session}
            if latest:
                store.save(latest | {"versions": others, "written": []})
            records = list(_records(store))
            _rewrite(
                store, [r | {"during": ""} if r.get("session") == session else r for r in records]
            )


def _rewrite(store: Store, records: list[dict[str, Any]]) -> None:
    lines = "".join(["\n" + json.dumps(record) for record in records])
    replace_file(store.history, lines.encode(), private=True, durable=False)


def trim(room: int, keep_days: float) -> None:
    """Delete what has expired, and then the oldest earlier versions, until `room` bytes hold all.

    The copy of work that is still unsaved goes only with its checkout's, once that has been idle.
    """
    now, stores = time.time(), []
    for entry in list(os.scandir(routine_folder())) if os.path.isdir(routine_folder()) else []:
        with contextlib.suppress(OSError):
            if not entry.is_dir() and entry.stat().st_mtime < now - DAY:
                os.unlink(entry.path)  # the note of a call whose end was never reported
    for store in _stores():
        used = max(_time(store.folder + "/latest"), _time(store.folder + "/lock"))
        if used < now - keep_days * DAY and not any(_records(store)):
            shutil.rmtree(store.folder, ignore_errors=True)
        else:
            stores.append((used, store))
    for _, store in sorted(stores, key=lambda pair: -pair[0]):
        with contextlib.suppress(OSError), store.lock(0.2):
            room -= _trim_store(store, max(room, 0), now - keep_days * DAY)


def _trim_store(store: Store, room: int, oldest: float) -> int:
    """Returns the bytes that stay."""
    blobs = {entry.name: entry.stat() for entry in os.scandir(store.folder + "/blobs")}
    sizes = Counter({blob: max(status.st_size, _BLOCK) for blob, status in blobs.items()})
    latest = store.load()
    versions = latest.get("versions", {})
    # Git is not asked about these, so nothing else says when they have stopped mattering.
    stale = [
        name
        for name, version in versions.items()
        if version[STANDING] in (IGNORED, NAMED)
        and (version[BLOB] not in blobs or blobs[version[BLOB]].st_mtime < oldest)
    ]
    if stale:
        store.save(latest | {"versions": {n: versions[n] for n in versions.keys() - stale}})
    kept = {versions[name][BLOB] for name in versions.keys() - stale} | set(latest.get("held", []))
    used, records, needed = sum(sizes[blob] for blob in kept), [], set[str]()
    for record in reversed(list(_records(store))):
        more = {item[4] for item in record["items"]} - kept
        needed |= more
        size = sum(sizes[blob] for blob in more)
        if used + size <= room or not size:
            used, kept = used + size, kept | more
            records.append(record)
    _rewrite(store, records[::-1])
    for blob in blobs.keys() - kept:
        is_recent = blobs[blob].st_mtime > time.time() - _GRACE_SECONDS
        if is_recent and blob not in needed and used + sizes[blob] <= room:
            used += sizes[blob]
        else:
            os.unlink(store.path(blob))
    return used


def _time(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0.0
