"""Play a session of Claude Code through the hook, in this process, and really do its work."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from afterword.core import journal
from afterword.core.paths import find_places
from afterword.hook.main import respond

PAYLOADS = Path(__file__).parents[1] / "hook" / "payloads"


def captured(host, name, repo):
    """A payload that the real host sent, moved into `repo`."""
    text = (PAYLOADS / host / f"{name}.json").read_text()
    payload = json.loads(text.replace("/home/user/project", repo.path.as_posix()))
    for key in ("transcript_path", "transcriptPath"):
        if key in payload:
            payload[key] = str(PAYLOADS / host / "transcript.jsonl")
    return payload


def send(host, payload, *flags):
    """The hook's answer, parsed; empty if it is silent."""
    return json.loads(respond(["--host", host, *flags], json.dumps(payload).encode()) or "{}")


def set_up(repo, settings=""):
    repo.commit("Use afterword", {"afterword.toml": settings})


def records(repo, kind=None):
    files = journal.files(find_places(str(repo.path)))
    found = [record for path in files for record, _ in journal.read(path)]
    return [record for record in found if kind is None or record["kind"] == kind]


class Agent:
    """Each method returns the text that the hook gave the model; `notices` has the person's."""

    def __init__(self, repo, *, attended=True, session="s1"):
        self.repo = repo
        self.attended = attended
        self.session = session
        self.notices = []
        self._ids = itertools.count()

    def event(self, name, **fields):
        payload = {"session_id": self.session, "cwd": str(self.repo.path), "model": "model-1"}
        with mock.patch.dict(os.environ, CLAUDE_CODE_SESSION_ATTENDED=str(int(self.attended))):
            answer = send("claude", {**payload, "hook_event_name": name, **fields})
        self.notices += [answer["systemMessage"]] if "systemMessage" in answer else []
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def prompt(self, text="Do the task."):
        return self.event("UserPromptSubmit", prompt=text)

    def stop(self, message="Done.", *, continued=False, **fields):
        fields |= {"last_assistant_message": message, "stop_hook_active": continued}
        return self.event("Stop", **fields)

    def end(self):
        return self.event("SessionEnd", reason="other")

    def call(self, name, **given):
        return {"tool_name": name, "tool_input": given, "tool_use_id": f"t{next(self._ids)}"}

    def read(self, name):
        return self.event("PreToolUse", **self.call("Read", file_path=str(self.repo.path / name)))

    def write(self, name, content):
        call = self.call("Write", file_path=str(self.repo.path / name), content=content)
        before = self.event("PreToolUse", **call)
        self.repo.write(name, content)
        return before + self.event("PostToolUse", **call, tool_response={})

    def edit(self, name, old, new):
        path = self.repo.path / name
        call = self.call("Edit", file_path=str(path), old_string=old, new_string=new)
        before = self.event("PreToolUse", **call)
        path.write_text(path.read_text().replace(old, new))
        return before + self.event("PostToolUse", **call, tool_response={})

    def shell(self, command, *, pretend=None):
        """Run a command; or with `pretend=(status, output)`, only report that it ran."""
        call = self.call("Bash", command=command)
        before = self.event("PreToolUse", **call)
        status, output = pretend or self._run(command)
        if status:
            error = f"Exit code {status}\n{output}"
            return before + self.event("PostToolUseFailure", **call, error=error)
        return before + self.event("PostToolUse", **call, tool_response={"stdout": output})

    def _run(self, command):
        path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.repo.path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout + done.stderr
