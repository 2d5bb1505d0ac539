"""Join two accounts of one run, so that a step which both have is there once."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from afterword.core.step import CUE, Step
from afterword.intake.traces.calls import UNNAMED

Keep = Callable[[Step, Step], Step]
# A step without a matching id is sought among this many of the same name.
_MOST_TRIED = 50


def join(
    earlier: Sequence[Step],
    later: Sequence[Step],
    keep: Keep,
    text_key: Callable[[str], str] = str,
) -> list[Step]:
    """`keep` makes one step of two that are the same. A step's `id` is that of its span."""
    joined = list(earlier)
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, step in enumerate(earlier):
        places[step.kind, step.call.name if step.call else text_key(step.text)].append(place)
    by_id = {step.call.id: step.call.name for step in earlier if step.call and step.call.id}
    opening = []
    for step in later:
        alike = places.get((step.kind, step.call.name if step.call else text_key(step.text)), [])
        if step.call and step.call.name == UNNAMED and step.call.id in by_id:
            alike = places[step.kind, by_id[step.call.id]]
        same = [place for place in alike if _has_same_id(earlier[place], step)]
        same = same or [p for p in alike[:_MOST_TRIED] if _may_be_same(earlier[p], step)]
        if same:
            alike.remove(same[0])
            joined[same[0]] = keep(earlier[same[0]], step)
        elif step is later[0] and step.kind == CUE and all(s.kind != CUE for s in earlier):
            opening.append(step)  # the outermost span ends last, and has the task
        else:
            joined.append(step)
    return opening + joined


def _has_same_id(one: Step, other: Step) -> bool:
    if one.id and other.id:
        return one.id == other.id
    return bool(one.call and other.call and one.call.id and one.call.id == other.call.id)


def _may_be_same(one: Step, other: Step) -> bool:
    """A tool's span may lack the call's id, and a call in a message has no span."""
    if not (one.call and other.call):
        return True
    return not (one.id and other.id) and not (one.call.id and other.call.id)
