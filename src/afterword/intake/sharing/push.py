"""Drain the outbox. What cannot be delivered stays, and is tried again next time."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from afterword.core.clock import Deadline
from afterword.core.errors import AfterwordError
from afterword.core.files import Lock
from afterword.core.options.share import ERRORS
from afterword.guidance.reply import Issue
from afterword.intake.sharing.channels import (
    PERSON,
    Channel,
    close_channels,
    open_channels,
    outgoing,
)
from afterword.intake.sharing.errors import add_errors_to_outbox
from afterword.intake.transports.transport import Transport
from afterword.signals.signal import Signal
from afterword.store import outbox
from afterword.store.project import Project
from afterword.store.shared_errors import BLOCK


@dataclass(slots=True)
class Delivery:
    """One channel's part. `sent` counts by transport; a dry run lists the `documents`."""

    channel: str
    to: list[str]
    sent: dict[str, int] = field(default_factory=dict)
    refused: int = 0
    waiting: int = 0
    documents: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Pushed:
    deliveries: list[Delivery]
    issues: list[Issue]

    @property
    def sent(self) -> int:
        return sum(sum(delivery.sent.values()) for delivery in self.deliveries)

    @property
    def waiting(self) -> int:
        return sum(delivery.waiting for delivery in self.deliveries)

    def as_json(self) -> dict[str, Any]:
        return {"sent": self.sent, "waiting": self.waiting, "channels": self.deliveries}


def push(project: Project, seconds: float, *, dry_run: bool = False) -> Pushed:
    """Send for at most `seconds`, shared among the channels. The caller has collected."""
    deadline = Deadline(seconds)
    channels, issues = open_channels(project)
    if project.settings[ERRORS] and channels:
        add_errors_to_outbox(project.store)
    deliveries = [
        Delivery(channel.name, [f"{t.name} {t.target}" for t in channel.transports])
        for channel in channels
    ]
    try:
        if channels and not dry_run:
            with Lock(os.path.join(project.places.make_state(), "outbox.lock"), seconds):
                for place, pair in enumerate(zip(channels, deliveries, strict=True)):
                    share = Deadline(deadline.left() / (len(channels) - place))
                    issues += _drain(project, *pair, share)
    except TimeoutError:
        issues.append(Issue("busy", "Another process is draining the outbox."))
    finally:
        close_channels(channels)
    for channel, delivery in zip(channels, deliveries, strict=True):
        for signal in _waiting(project, channel):
            delivery.waiting += 1
            if dry_run:
                delivery.documents.append(outgoing(signal).document)
    return Pushed(deliveries, issues)


def _waiting(project: Project, channel: Channel) -> Iterator[Signal]:
    types = ["escalation"] if channel.name == PERSON else []
    waiting = filter(channel.takes, outbox.waiting(project.store, channel.name, types))
    # Errors that were put in the outbox stay there once the project stops sharing them.
    return waiting if project.settings[ERRORS] else (s for s in waiting if not s.get(BLOCK))


def _drain(
    project: Project, channel: Channel, delivery: Delivery, deadline: Deadline
) -> list[Issue]:
    issues: list[Issue] = []
    for place, transport in enumerate(channel.transports):
        try:
            _send_all(project, channel, transport, delivery, deadline, place, issues)
        except (AfterwordError, OSError) as error:
            issues.append(Issue("not_delivered", f"Not delivered by {transport.name}: {error}"))
        else:
            break
    return issues


def _send_all(
    project: Project,
    channel: Channel,
    transport: Transport,
    delivery: Delivery,
    deadline: Deadline,
    place: int,
    issues: list[Issue],
) -> None:
    signals = filter(transport.takes, _waiting(project, channel))
    while batch := list(itertools.islice(signals, transport.batch_size)):
        if deadline.passed():
            return
        # A transport that hangs must leave time for those behind it.
        turn = Deadline(deadline.left() / (len(channel.transports) - place))
        refusals = transport.send([outgoing(signal) for signal in batch], turn)
        outbox.mark(project.store, channel.name, transport.name, [s.id for s in batch], refusals)
        sent = delivery.sent.get(transport.name, 0) + len(batch) - len(refusals)
        delivery.sent[transport.name] = sent
        delivery.refused += len(refusals)
        issues += [
            Issue("refused", f"{transport.target} refused signal {name[:8]}: {why}")
            for name, why in refusals.items()
        ]
        project.progress.step(f"Sending by {transport.name}", sent)
