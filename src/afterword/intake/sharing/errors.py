"""Put the errors that sessions met here into signals, so that the transports carry them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from afterword.core.clock import iso
from afterword.signals.protocol import MAX_HTTP_SIGNAL_BYTES, REVIEWER
from afterword.signals.signal import Signal
from afterword.signals.writer import compose
from afterword.store import events, signals
from afterword.store.database import BATCH, Store
from afterword.store.shared_errors import BLOCK, record_of

_CURSOR = "shared errors"
_ROOM = MAX_HTTP_SIGNAL_BYTES // 2


def add_errors_to_outbox(store: Store) -> None:
    """One signal for what is new in each run. It bears the run's id, and is forgotten with it."""
    cursor = int(signals.stamps(store).get(_CURSOR, 0))
    while new := events.after(store, "observation", cursor, BATCH):
        by_run = defaultdict(list)
        for event in new.values():
            if event.run_id and (record := record_of(event)):
                by_run[event.run_id].append(record)
        made = [_signal(run, some) for run, records in by_run.items() for some in _fitting(records)]
        cursor = max(new)
        with store.write() as connection:
            signals.add_within(store, connection, made)
            signals.remember(store, connection, {_CURSOR: str(cursor)})


def _fitting(records: Sequence[dict[str, Any]]) -> Iterator[Sequence[dict[str, Any]]]:
    start = size = 0
    for place, record in enumerate(records):
        size += (own := len(json.dumps(record)))
        if size > _ROOM and place > start:
            yield records[start:place]
            start, size = place, own
    yield records[start:]


def _signal(run_id: str, records: Sequence[dict[str, Any]]) -> Signal:
    return compose(
        {
            "signal_type": "partnership",
            "run_id": run_id,
            "timestamp": iso(max(record["at"] for record in records)),
            "agent_name": REVIEWER,
            "observed_agent": records[0].get("host") or "unknown",
            "observation": {"signal_count_reviewed": 0, "time_window": "session"},
            "action_taken": "shared_errors",
            BLOCK: list(records),
        }
    )
