"""The resident hook's time, beside one call of agent-signage 0.2.1, and its memory.

It is started by the plugin's own command line, and sent what Claude Code sends. A whole use is the
event before the tool and the one after it. It needs Linux, for /proc.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, row, skip
from hook_latency import FILES, Project, peer_command

MANIFESTS = ROOT / ".claude-plugin"
MOST_MEGABYTES = 80
# Each tool use, and the target for its ratio. The second command may write any file.
USES = {"edit": 0.10, "ls -l": 0.35, "make build": 0.35}


class Server:
    def __init__(self, project):
        server = json.loads((MANIFESTS / "plugin.json").read_text())["mcpServers"]["hook"]
        words = [word.replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT)) for word in server["args"]]
        self.hooks = json.loads((MANIFESTS / "hooks.json").read_text())["hooks"]
        self.project, self.calls = project, 0
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(
            [server["command"], *words], cwd=project.path, env=project.env, **pipes
        )

    def send(self, event, fields):
        """Its answer, and the milliseconds until it came."""
        fields = {"hook_event_name": event, "session_id": "bench", **fields}
        fields["cwd"] = str(self.project.path)
        hook = self.hooks[event][0]["hooks"][0]
        call = {"name": hook["tool"], "arguments": {k: fields.get(k, "") for k in hook["input"]}}
        self.calls += 1
        request = {"jsonrpc": "2.0", "id": self.calls, "method": "tools/call", "params": call}
        began = time.perf_counter()
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        return reply["result"]["content"][0]["text"], 1000 * (time.perf_counter() - began)

    def use(self, what, path):
        """Wall and CPU milliseconds of the two events of one quiet tool use."""
        given = {"file_path": str(path), "old_string": "value_0", "new_string": "first"}
        tool, given = ("Edit", given) if what == "edit" else ("Bash", {"command": what})
        fields = {
            "tool_name": tool,
            "tool_input": json.dumps(given),
            "tool_use_id": str(self.calls),
        }
        cpu = self.cpu_milliseconds()
        said, before = self.send("PreToolUse", fields)
        if what == "edit":
            path.write_text(path.read_text().replace("value_", "first_", 1))
        more, after = self.send("PostToolUse", {**fields, "tool_response": '{"stdout": "ok"}'})
        assert not said + more, said + more
        return before + after, self.cpu_milliseconds() - cpu

    def cpu_milliseconds(self):
        """Its own in nanoseconds, and its children's in ticks of 10 ms, which a mean evens out."""
        folder = Path(f"/proc/{self.process.pid}")
        children = (folder / "stat").read_text().rpartition(")")[2].split()[13:15]
        own = int((folder / "schedstat").read_text().split()[0])
        return own / 1e6 + 10 * sum(map(int, children))

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def compare(project, server, peer, rounds):
    shuffle, times = random.Random(0).shuffle, {name: [] for name in ("peer", *USES)}
    for n in range(rounds + 2):
        path, order = project.path / f"f{n}.py", list(times)
        shuffle(order)
        for name in order:
            edit = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
            times[name].append(
                project.timed(peer, edit) if name == "peer" else server.use(name, path)
            )
    theirs = times.pop("peer")[2:]  # the first fill caches
    peer_wall, peer_cpu = (
        statistics.median(t[0] for t in theirs),
        statistics.mean(t[1] for t in theirs),
    )
    for name, samples in times.items():
        wall = statistics.median(sample[0] for sample in samples[2:])
        cpu = statistics.mean(sample[1] for sample in samples[2:])
        row(
            "Resident hook: a whole " + (name if name == "edit" else f"`{name}`"),
            f"{wall:.1f} ms, {wall / peer_wall:.2f}× (CPU {cpu / peer_cpu:.2f}×)",
            f"agent-signage: {peer_wall:.0f} ms",
            f"at most {USES[name]:.2f}×",
            wall / peer_wall <= USES[name],
        )


def check_it_worked(project, server, edits):
    """A hook that is broken is quick too."""
    (path := project.path / "conflict.py").write_text("<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n")
    read = {"tool_name": "Read", "tool_input": json.dumps({"file_path": str(path)})}
    assert "conflict" in server.send("PreToolUse", read)[0]
    journal = "".join(file.read_text() for file in project.path.glob(".afterword/journal/*.jsonl"))
    assert journal.count('"change"') >= edits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40, choices=range(1, FILES - 2), metavar="N")
    parser.add_argument("--calls", type=int, default=10_000, help="before memory is read")
    options, peer = parser.parse_args(), peer_command()
    if sys.platform != "linux":
        skip("needs Linux")
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), 0)
        server = Server(project)
        compare(project, server, peer, options.rounds)
        uses = ["edit"] * 6 + ["ls -l"] * 3 + ["make build"]
        while server.calls < options.calls:
            turn = server.calls // 2
            server.use(uses[turn % len(uses)], project.path / f"f{turn % 41}.py")
        check_it_worked(project, server, options.rounds)
        peak = server.peak_megabytes()
        server.process.communicate()
    name = f"Resident hook: peak memory after {options.calls:,} calls"
    row(name, f"{peak:.0f} MB", "", f"under {MOST_MEGABYTES} MB", peak < MOST_MEGABYTES)


if __name__ == "__main__":
    main()
