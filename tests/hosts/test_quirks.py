"""Where a host's payload is not what it seems."""

import json

import pytest

from afterword.hosts import load_host
from afterword.hosts.transcript import load_reader
from tests.support.hooks import Agent, captured, records, send, set_up

GEMINI_REPORTS = {
    "Output: no\nExit Code: 3\nBackground PIDs: 7, 8\nProcess Group PGID: 6": (True, 3),
    "Output: (empty)\nSignal: 9\nProcess Group PGID: 6": (True, 137),
    "Output: up\nBackground PIDs: 7\nProcess Group PGID: 6": (False, 0),
    "Output: no\nExit Code: 1": (True, 1),
    "Command moved to background (PID: 6). Output hidden. Press Ctrl+B to view.": (None, None),
    "Command was cancelled by user before it could complete.": (None, None),
    "Command was automatically cancelled because it exceeded the timeout": (True, None),
    "A summary, by another model, of a long output.": (None, None),
}


def steps(host, tmp_path, *lines):
    (path := tmp_path / "t.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return list(load_reader(host)(str(path)).steps())


@pytest.mark.parametrize("form", ["{}", "<untrusted_context>\n{}\n</untrusted_context>"])
@pytest.mark.parametrize(("report", "ending"), GEMINI_REPORTS.items())
def test_a_gemini_command_succeeds_only_if_it_ended_well(report, ending, form, repo, tmp_path):
    payload = captured("gemini", "post_shell", repo)
    payload["tool_response"]["llmContent"] = form.format(report)
    output = form.format(report) + "\n\n<hook_context>A sign.</hook_context>"
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "x"}, "status": "success"}
    call["result"] = [{"functionResponse": {"response": {"output": output}}}]
    (step,) = steps("gemini", tmp_path, {"id": "m", "type": "gemini", "toolCalls": [call]})
    for tool in (load_host("gemini").read(payload, "").tool, step.call):
        assert (tool.failed, tool.exit_code) == ending


def test_an_interrupted_claude_command_is_no_success(repo):
    payload = captured("claude", "post_shell", repo)
    payload["tool_response"]["interrupted"] = True
    assert load_host("claude").read(payload, "").tool.failed is None


def test_a_claude_command_is_read_from_the_folder_that_it_began_in(repo):
    set_up(repo)
    repo.commit("Add", {"lib/b.py": b"b = 1\r\nc = 1\r\n"})
    agent = Agent(repo)
    call = agent.call("Bash", command="cd lib && sed -i 's/.$//;s/b/d/' b.py")
    agent.event("PreToolUse", **call)
    repo.write("lib/b.py", "d = 1\nc = 1\n")
    assert "line_endings" in agent.event("PostToolUse", **call, cwd=str(repo.path / "lib"))
    assert [record["path"] for record in records(repo, "change")] == ["lib/b.py"]


def test_a_server_left_running_does_not_put_off_every_checkpoint(repo):
    set_up(repo, 'checkpoint = "always"')
    agent, server, build = Agent(repo), {"id": "server"}, {"id": "build"}
    agent.write("a.py", "x = 1\n")
    assert agent.stop(background_tasks=[server]) == ""
    agent.prompt("<task-notification>Something else ended.")
    assert agent.stop(background_tasks=[server]) == ""
    agent.prompt()
    assert agent.stop(background_tasks=[server, build]) == ""
    assert "self-report" in agent.stop(background_tasks=[server])


@pytest.mark.parametrize("is_users", [True, False])
def test_a_skill_is_found_in_a_subfolder_and_in_a_moved_home(is_users, repo, home, monkeypatch):
    set_up(repo)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    skill = (home / "moved" if is_users else repo.path / "app/.claude") / "skills/release/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("Tag it.")
    agent = Agent(repo)
    agent.event("PreToolUse", **agent.call("Skill", skill="release"), cwd=f"{repo.path}/app/src")
    assert len(records(repo, "run")[-1]["skills"]["release"]) == 12


def test_copilots_notice_of_background_work_is_no_prompt_of_a_persons(repo):
    notice = '<system_notification>\nShell command "x" has exited.\n</system_notification>'
    payload = {**captured("copilot", "prompt", repo), "prompt": notice}
    assert load_host("copilot").read(payload, "").continued


@pytest.mark.parametrize("paths", ["lib", ["lib"]])
def test_copilots_search_names_its_folder_in_paths(paths):
    payload = {"toolName": "grep", "toolArgs": {"pattern": "b", "paths": paths}}
    assert load_host("copilot").read(payload, "pre").tool.path == "lib"


def test_a_refusal_at_a_hooks_question_is_a_refusal_on_copilot(tmp_path):
    start = {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "git reset --hard"}}
    message = "Denied by user via preToolUse hook prompt: It discards work. "
    message += "The user provided the following feedback: stash first"
    end = {"toolCallId": "c", "success": False, "error": {"message": message}}
    (step,) = steps(
        "copilot",
        tmp_path,
        {"type": "tool.execution_start", "data": start},
        {"type": "tool.execution_complete", "data": end},
    )
    assert (step.kind, step.text.strip()) == ("refusal", "stash first")


def cursor(repo, event, tool, given, **fields):
    fields |= {"conversation_id": "c1", "workspace_roots": [str(repo.path)]}
    return send("cursor", {"tool_name": tool, "tool_input": given, **fields}, "--event", event)


def test_cursors_delete_is_a_change(repo):
    set_up(repo)
    given = {"file_path": str(repo.path / "README.md")}
    cursor(repo, "pre", "Delete", given)
    (repo.path / "README.md").unlink()
    cursor(repo, "post", "Delete", given, tool_output='{"deleted": true}')
    assert [(r["path"], r["blob"]) for r in records(repo, "change")] == [("README.md", None)]


@pytest.mark.parametrize(("content", "is_loss"), [("a\nB\nc\n", False), ("a\nnew\n", True)])
def test_cursors_write_replaces_a_file_only_if_little_of_it_stays(content, is_loss, repo):
    given = {"file_path": str(repo.write("notes.txt", "a\nb\nc\n")), "content": content}
    cursor(repo, "pre", "Write", given)
    repo.write("notes.txt", content)
    assert ("overwrites_unsaved" in str(cursor(repo, "post", "Write", given))) is is_loss


@pytest.mark.parametrize(("kind", "failed"), [("permission_denied", None), ("timeout", True)])
def test_a_command_that_cursor_refused_did_not_fail(kind, failed):
    payload = {"tool_name": "Shell", "tool_input": {"command": "pytest"}, "error_message": "No."}
    host = load_host("cursor")
    moment = host.read({**payload, "failure_type": kind}, "postToolUseFailure")
    assert (moment.tool.failed, host.reaches_model(moment)) == (failed, False)


def test_cursors_windows_folder_loses_its_leading_slash():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.path.abspath", lambda path: path)
        moment = load_host("cursor").read({"workspace_roots": ["/c:/work"]}, "stop")
    assert moment.cwd == "c:/work"
