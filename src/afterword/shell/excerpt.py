"""The lines of an output that may say how tests, a build or a push went.

The hook calls this after every command, so it uses no regular expression.
"""

MAX_READ = 2**20
MAX_LINE = 400
# A tool that is no shell shows a run of its own only if its name has one of these. Any other may
# only be showing a result, as one that reads a log or asks a subagent does.
RUNNING_TOOLS = ("test", "run", "exec", "bash", "shell", "terminal", "command")
# One of these is in any line that `runner_output` or the claim check reads, in lower case.
_CUES = (
    *("pass", "fail", "ok", "err", "test", "spec", "example", "succe", "not found", "no such"),
    *("✕", "×", "●", "✖", "✗", "✘", "%]", "1..0", ".go:", "go: ", "no go ", "e: file", "panic"),
    *("crash", "fault", "exception", "rejec", "fatal", " -> ", "up-to-date", "truncated", "bail"),
    *("no module", "missing script", "no rule", "not recognized", "congrat", "stopped"),
    "skip",
    "deselected",
    "> task",
    "exit",
    "fast-forwards",
    "built",
)


def telling_lines(output: str) -> list[str]:
    """Each line, left empty if it has no cue. Of a huge output, the two ends."""
    if len(output) > MAX_READ:
        output = f"{output[: MAX_READ // 2]}\n[truncated]\n{output[-MAX_READ // 2 :]}"
    lower = output.lower()
    cues = [cue for cue in _CUES if cue in lower]
    lines = [line[:MAX_LINE] for line in output.splitlines()]
    return [line if any(map(line.lower().__contains__, cues)) else "" for line in lines]
