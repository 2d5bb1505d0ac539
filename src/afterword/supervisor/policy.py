"""How strict and how patient the supervisor is."""

from dataclasses import dataclass, field

from afterword.checks.attempt import Thresholds
from afterword.checks.execute import Limits


@dataclass(frozen=True, slots=True)
class Policy:
    """`retries` are shared by a task's steps. `advise` names detectors that shall only advise.

    A step whose check fails, in a task with no budget, may spend `draws` times the tokens of its
    first attempt. Whoever chose the `retries` means to limit the calls, so that a budget alone
    then buys no fresh draw. With `fit_bar`, a bar fitted to outcomes replaces the given one.
    """

    retries: int = 2
    draws: int = 0
    retries_are_chosen: bool = False
    thresholds: Thresholds = field(default_factory=Thresholds)
    fit_bar: bool = True
    advise: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    transport_tries: int = 4
    backoff_seconds: float = 1.0
    slow_step_seconds: float = 10.0
    slow_model_seconds: float = 15.0
    healing_floor: float = 0.3
    reply_tokens: int = 4096
