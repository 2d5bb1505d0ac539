"""Inspect AI's logs: a JSON document, or an `.eval` archive. Each sample's epoch is a run."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.intake.traces.conversation import messages_in, steps_of
from afterword.intake.traces.trace import Record, Trace, name_in
from afterword.measure.tables.inspect_log import LETTERS, read_archive, score_values
from afterword.signals.times import read_time


def read(record: Record, path: str) -> Iterator[Trace] | None:
    if not (isinstance(spec := record.get("eval"), dict) and "task" in spec):
        return None
    return (_trace(spec, sample) for sample in record.get("samples") or ())


def records_in(file: IO[bytes], name: str) -> Iterator[Record]:
    """An archive's samples, each as a log of its own."""
    try:
        header, samples = read_archive(file, name)
        for sample in samples:
            yield header | {"samples": [sample]}
    except (
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
    ) as error:
        cause = f"{name} is an archive, but no whole Inspect AI log ({printable(str(error), 80)})."
        raise AfterwordError("bad_log", cause) from error


def _trace(spec: Record, sample: Record) -> Trace:
    messages = sample.get("messages") or [
        *messages_in(sample.get("input"), "user"),
        *messages_in((sample.get("output") or {}).get("choices"), "assistant"),
    ]
    values = {} if sample.get("invalidation") else score_values(sample)
    return Trace(
        "inspect",
        steps_of(messages),
        label=f"{spec.get('run_id')} {sample.get('uuid')} {sample.get('epoch')}",
        task=f"{spec['task']} {sample['id']}",
        model=name_in(spec, "model"),
        at=read_time(spec.get("created")),
        error=name_in(sample.get("error") or {}, "message"),
        scores={k: LETTERS.get(v, v) if isinstance(v, str) else v for k, v in values.items()},
    )
