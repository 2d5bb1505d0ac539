"""Take in signals that arrive over a network. One is acknowledged only once it is stored."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from afterword.signals.normalise import UUID, keep_unreadable, normalise
from afterword.signals.protocol import MAX_HTTP_SIGNAL_BYTES, NOTES, UNREADABLE, Unreadable
from afterword.signals.signal import Signal
from afterword.signals.writer import missing_fields
from afterword.store import signals
from afterword.store.database import Store

Receipt = dict[str, Any]

FROM_ALAS = "the signal was read as ALAS"
# The strict form allows placeholder notes and fractions of a second.
_HARMLESS = (*NOTES, "timestamp was converted", FROM_ALAS)


def ingest(store: Store, documents: Sequence[object], size: int) -> list[Receipt]:
    """One receipt for each document, in order. `size` is the bytes that they took in all."""
    read = [_read(document, size > MAX_HTTP_SIGNAL_BYTES) for document in documents]
    arrived = [item for item in read if isinstance(item, Signal)]
    new = {signal.id for signal in signals.add(store, arrived, made_here=False)}
    receipts = []
    for document, item in zip(documents, read, strict=True):
        if isinstance(item, Signal) and isinstance(document, dict):
            receipts.append(_receipt(document, item, item.id in new))
            new.discard(item.id)
        else:
            receipts.append({"status": "rejected", "conforming": False, "message": f"{item}."})
    return receipts


def _read(document: object, may_be_large: bool) -> Signal | str:
    if not isinstance(document, dict):
        return "A signal is a JSON object"
    try:
        if may_be_large and _size(document) > MAX_HTTP_SIGNAL_BYTES:
            return f"A signal may take {MAX_HTTP_SIGNAL_BYTES:,} bytes"
        try:
            signal = normalise(document)
        except Unreadable as error:
            return keep_unreadable(document, str(error))
        if _is_alas(document):
            return replace(signal, conversions=(*signal.conversions, FROM_ALAS))
        return signal
    except (Unreadable, RecursionError):
        return "The signal is nested too deeply"


_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def _size(document: dict[str, Any]) -> int:
    return len(_compact(document).encode(errors="replace"))


def faults(signal: Signal) -> list[str]:
    """How a signal, just read or stored, fell short of the strict form."""
    issues = list(signal.warnings)
    if signal.type == UNREADABLE:
        issues = issues or ["it is not a signal"]
    else:
        issues += missing_fields(signal)
        issues += [note for note in signal.conversions if not note.startswith(_HARMLESS)]
        if "agent_name" not in signal.document:
            issues.append("agent_name is missing")
        if not UUID.fullmatch(signal.run_id):
            issues.append("run_id is not a UUID")
    return issues


def _receipt(sent: dict[str, Any], signal: Signal, is_new: bool) -> Receipt:
    issues = faults(signal)
    message = "Stored." if is_new else "Already known."
    return {
        "status": "accepted" if is_new else "duplicate",
        "signal_id": signal.id,
        "conforming": not issues,
        "source_format": "alas/1.0" if _is_alas(sent) else "agent-signals/0.1",
        "issues": issues,
        "warnings": list(signal.warnings),
        "privacy_findings": list(signal.redacted),
        "message": message + (" It is not scored." if signal.type == UNREADABLE else ""),
    }


def _is_alas(sent: dict[str, Any]) -> bool:
    version = sent.get("schema_version")
    return isinstance(version, str) and version.startswith("1.")
