"""Put a run's skill and its version in its signal, since the journal never leaves the machine.

A signal's id is its content, so this is done before it is written. While a call that may emit is
under way, the hook leaves the run's skills where `signals emit` finds them.
"""

import contextlib
import json
import os
import time
from collections.abc import Mapping
from typing import Any

from afterword.core.files import replace_file
from afterword.core.paths import Places

_LONGEST_CALL = 600.0  # seconds; the end of a call that was refused is never reported


def announce(places: Places, run_id: str, skills: Mapping[str, str]) -> None:
    places.make_state()
    replace_file(os.path.join(_folder(places), run_id), json.dumps(skills).encode(), durable=False)


def withdraw(places: Places, run_id: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(os.path.join(_folder(places), run_id))


def announced(places: Places, run_id: str) -> dict[str, str]:
    """The skills of that run, or else of the only run that is emitting now."""
    try:
        since = time.time() - _LONGEST_CALL
        live = {e.name: e.path for e in os.scandir(_folder(places)) if e.stat().st_mtime > since}
        paths = [live[run_id]] if run_id in live else list(live.values())
        if len(paths) != 1:
            return {}
        with open(paths[0], "rb") as file:
            return {str(name): str(version) for name, version in json.load(file).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def stamped(document: Mapping[str, Any], skills: Mapping[str, str]) -> dict[str, Any]:
    """What the agent itself said is kept."""
    skill = document.get("skill_used") or next(iter(skills), None)
    labels = document.get("labels") or {}
    if not isinstance(skill, str):
        return dict(document)
    version = skills.get(skill.lstrip("/"))
    if version and isinstance(labels, Mapping):
        return {**document, "skill_used": skill, "labels": {"skill_hash": version, **labels}}
    return {**document, "skill_used": skill}


def _folder(places: Places) -> str:
    return os.path.join(places.state, "emitting")
