"""Set a project up. Running it again changes nothing that is there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from afterword.core.errors import AfterwordError
from afterword.core.options import all_options
from afterword.hook.wiring.hosts import Wiring, wire
from afterword.hosts import load_host
from afterword.setup.contract import SKILL_FOLDERS, Written, write_contract
from afterword.store.project import Project


@dataclass(frozen=True, slots=True)
class SetUp:
    """`trusted` holds the guarded settings just trusted; `failures`, the files not wired."""

    contract: Written
    trusted: dict[str, Any]
    wiring: list[Wiring]
    failures: list[str]


def init(
    project: Project, *, trust: bool = False, hosts: Sequence[str] = (), scope: str = "project"
) -> SetUp:
    """Write the contract and wire these hosts. One that cannot be wired stops no other."""
    places, contract = project.places, Written((), ())
    if places.is_git or scope != "user":  # wiring for the user can be done from any folder
        # Every host but Claude Code reads `.agents`, so only it needs a second copy of the skill.
        wanted = [f for f in SKILL_FOLDERS if f.startswith(".agents") or "claude" in hosts]
        contract = write_contract(places, wanted if hosts else SKILL_FOLDERS)
        places.make_state()
    wiring, failures = [], []
    for name in dict.fromkeys(hosts):
        try:
            wiring.append(wire(places, load_host(name), scope))
        except (AfterwordError, OSError) as error:
            failures.append(str(error))
    return SetUp(contract, project.settings.trust(all_options()) if trust else {}, wiring, failures)
