"""One OpenTelemetry log event for each signal. It cannot be read back."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from afterword.core.clock import Deadline
from afterword.core.errors import AfterwordError
from afterword.intake.transports.transport import Transport
from afterword.signals.signal import Signal

if TYPE_CHECKING:
    from afterword.clients.otlp.exporter import Exporter

EVENT = "afterword.signal"


class Otel(Transport):
    name = "otel"
    target = "the OTLP collector"
    batch_size = 500

    def __init__(self, exporter: "Exporter") -> None:
        self._exporter = exporter

    def send(self, signals: Sequence[Signal], deadline: Deadline) -> Mapping[str, str]:
        for signal in signals:
            attributes = {
                "afterword.run_id": signal.get("run_id"),
                f"{EVENT}.id": signal.id,
                f"{EVENT}.type": signal.type,
                f"{EVENT}.document": json.dumps(signal.document, ensure_ascii=False),
            }
            self._exporter.event(EVENT, attributes, at=signal.at)
        if not self._exporter.flush(min(deadline.left(), 10)):
            cause = f"The collector did not take the events: {self._exporter.trouble}."
            raise AfterwordError("unreachable", cause)
        return {}
