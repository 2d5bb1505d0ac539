"""The agent under trial: any command, or one of the four hosts by its name."""

import contextlib
import json
import shutil

from afterword.core.errors import AfterwordError
from afterword.hosts import NAMES, load_profile
from afterword.measure import Command, Context, Function

PRESETS = {name: preset for name in NAMES if (preset := load_profile(name).trial)}
REPORTS_COST = "claude"


class _Costed(Command):
    """Claude Code's JSON result says what the run cost."""

    def __call__(self, context: Context) -> object:
        said = super().__call__(context)
        with contextlib.suppress(ValueError, KeyError, TypeError):
            result = json.loads(str(said))
            context.trace.model(cost=result["total_cost_usd"])
            return result["result"]
        return said


def agent_for(line: str, model: str | None = None) -> Function:
    name = line.strip()
    if name not in PRESETS:
        if model:
            raise AfterwordError("usage", "--model goes with a preset.", "Put it in the command.")
        return Command(line, text=True)
    if (program := shutil.which(name)) is None:
        raise AfterwordError("agent_missing", f"`{name}` is not on PATH.", "Install it first.")
    preset = PRESETS[name]
    words = [program, *preset.arguments, *(("--model", model) if model else ())]
    kind = _Costed if name == REPORTS_COST else Command
    return kind(words, env=preset.env, text=True, name=name)
