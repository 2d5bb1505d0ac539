"""Messages between the runner and a worker.

A frozen dataclass with slots lists its fields anew each time that it is pickled or unpickled,
which doubles the cost of a message.
"""

import copyreg
import io
import pickle
from itertools import repeat
from operator import attrgetter
from typing import Any

from afterword.measure.running.job import Task
from afterword.measure.scenario import GroundState, Scenario
from afterword.measure.trace import Step
from afterword.measure.trial import Grade, Outcome, Trial

_KINDS: tuple[Any, ...] = (Task, Scenario, GroundState, Trial, Step, Outcome, Grade)
_VALUES = {kind: (number, attrgetter(*kind.__slots__)) for number, kind in enumerate(_KINDS)}


def _reduce(value: object) -> tuple[Any, ...]:
    number, values = _VALUES[type(value)]
    return _restore, (number, values(value))


def _restore(number: int, values: tuple[object, ...]) -> object:
    kind = _KINDS[number]
    value = object.__new__(kind)
    any(map(object.__setattr__, repeat(value), kind.__slots__, values))
    return value


class _Pickler(pickle.Pickler):
    dispatch_table = copyreg.dispatch_table | dict.fromkeys(_KINDS, _reduce)


def dumps(message: object) -> bytes:
    """For `pickle.loads`."""
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return file.getvalue()
