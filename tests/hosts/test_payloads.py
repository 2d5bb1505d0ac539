"""The payloads were captured from the real hosts; Cursor's follow its documentation."""

import json

import pytest

from afterword.hosts import load_host
from tests.support.hooks import PAYLOADS, captured, records, send, set_up

HOSTS = ("claude", "codex", "gemini", "copilot")
CONFLICT = "<<<<<<< ours\nx = 1\n=======\nx = 3\n>>>>>>> theirs\n"
KINDS = {"pre": "before_tool", "post": "after_tool", "prompt": "prompt", "stop": "stop"}
KINDS |= {"session_start": "start", "session_end": "end"}
EDITS = {"codex": "apply_patch_edit"}


def moment(host, name, repo):
    return load_host(host).read(captured(host, name, repo), "")


@pytest.mark.parametrize("host", HOSTS)
def test_each_captured_payload_is_read_as_its_moment(host, repo):
    names = [path.stem for path in (PAYLOADS / host).glob("*.json") if "via" not in path.stem]
    assert len(names) > 12
    for name in names:
        read = moment(host, name, repo)
        assert read.kind == KINDS.get(name, KINDS.get(name.partition("_")[0])), name
        assert (read.cwd, len(read.session)) == (str(repo.path), 36)


@pytest.mark.parametrize("host", HOSTS)
def test_a_commands_status_is_found_wherever_the_host_puts_it(host, repo):
    failed, passed = (moment(host, name, repo).tool for name in ("post_shell_failed", "post_shell"))
    assert (failed.action, failed.failed, failed.exit_code) == ("shell", True, 3)
    assert "1 failed" in failed.output
    assert (passed.failed, passed.exit_code, passed.output.strip()) == (False, 0, "hello")


def test_gemini_output_that_only_mentions_an_exit_code_is_no_failure(repo):
    payload = captured("gemini", "post_shell", repo)
    payload["tool_response"]["llmContent"] = "Output: a\nExit Code: 2\nb\nProcess Group PGID: 1"
    assert load_host("gemini").read(payload, "").tool.failed is False


@pytest.mark.parametrize("host", HOSTS)
def test_the_final_message_is_found_at_each_stop(host, repo):
    first, second = (moment(host, name, repo) for name in ("stop", "stop_after_block"))
    assert first.text.endswith("Done.") and not first.continued
    assert second.text.endswith("one command failed.") and second.continued


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
def test_a_sign_is_answered_in_the_hosts_shape_with_no_other_key(host, repo):
    repo.commit("Add", {"a.py": CONFLICT})
    answer = send(host, captured(host, f"pre_{EDITS.get(host, 'edit')}", repo), "--event", "pre")
    if host != "copilot":
        assert list(answer) == ["hookSpecificOutput"]
        answer = answer["hookSpecificOutput"]
        assert answer.pop("hookEventName") == "PreToolUse"
    assert list(answer) == ["additionalContext"]
    assert "conflict_markers" in answer["additionalContext"]


def test_gemini_is_told_with_the_first_result_that_can_carry_it(repo):
    repo.commit("Add", {"a.py": CONFLICT})
    assert send("gemini", captured("gemini", "pre_edit", repo)) == {}
    assert send("gemini", captured("gemini", "post_edit_failed", repo)) == {}
    answer = send("gemini", captured("gemini", "post_edit", repo))["hookSpecificOutput"]
    assert answer["hookEventName"] == "AfterTool"
    assert "conflict_markers" in answer["additionalContext"]


def test_copilot_and_cursor_running_claudes_settings_get_silence(repo):
    repo.commit("Add", {"a.py": CONFLICT})
    assert send("claude", captured("copilot", "pre_edit_via_claude_settings", repo)) == {}
    assert send("claude", {**captured("claude", "pre_edit", repo), "cursor_version": "3"}) == {}
    assert send("claude", captured("claude", "pre_edit", repo))


@pytest.mark.parametrize("key", ["file_path", "path", "notebook_path"])
def test_agent_signages_contract_needs_only_a_path(key, repo):
    repo.commit("Add", {"a.py": CONFLICT})
    answer = send("claude", {"tool_input": {key: "a.py"}})["hookSpecificOutput"]
    assert answer["hookEventName"] == "PreToolUse"
    assert "conflict_markers" in answer["additionalContext"]


@pytest.mark.parametrize(
    ("tool", "writes"),
    [
        *[(name, True) for name in ("Edit", "Write", "MultiEdit", "NotebookEdit", "create_file")],
        ("str_replace_editor", True),
        ("write_file", True),
        ("Read", False),
        ("Whatever", False),
    ],
)
def test_agent_signages_write_tools_are_writes(tool, writes, repo):
    repo.commit("Add", {"logo.png": b"\x89PNG\0\0\0\rIHDR\xff"})
    answer = send("claude", {"tool_name": tool, "tool_input": {"file_path": "logo.png"}})
    assert ("binary_edit" in json.dumps(answer)) is writes


def test_agent_signages_variable_silences_a_repository(repo, monkeypatch):
    repo.commit("Add", {"a.py": CONFLICT})
    monkeypatch.setenv("AGENT_SIGNAGE_IGNORE", str(repo.path))
    assert send("claude", {"tool_input": {"path": "a.py"}}) == {}


def attended_session(host, repo, home):
    """Send a session with a person present, an edit and a failed command; return its stop."""
    transcript = home / "transcript.jsonl"
    recorded = (PAYLOADS / host / "transcript.jsonl").read_text()
    transcript.write_text(recorded.replace('"source":"exec"', '"source":"cli"'))

    def payload(name):
        fields = captured(host, name, repo)
        fields["transcriptPath" if host == "copilot" else "transcript_path"] = str(transcript)
        return {**fields, "prompt": "Do the task."} if name == "prompt" else fields

    edit = EDITS.get(host, "edit")
    for name in ("session_start", "prompt", f"pre_{edit}", f"post_{edit}", "post_shell_failed"):
        if name == f"post_{edit}":
            repo.write("a.py", "x = 2\n")
        assert "self-report" not in json.dumps(send(host, payload(name)))
    return payload


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot"])
def test_with_a_person_present_a_sampled_run_is_blocked_once(host, repo, home):
    set_up(repo, "[hook]\nsample = 1.0")
    repo.commit("Add", {"a.py": "x = 1\n"})
    payload = attended_session(host, repo, home)
    answer = send(host, payload("stop"))
    assert (sorted(answer), answer["decision"]) == (["decision", "reason"], "block")
    assert "1 file changed" in answer["reason"]
    if host != "codex":  # these send the reason back as if the person had typed it
        assert send(host, {**payload("prompt_after_block"), "prompt": answer["reason"]}) == {}
    assert send(host, payload("stop_after_block")) == {}
    assert send(host, payload("stop")) == {}
    assert len({record["run_id"] for record in records(repo)}) == 1
    assert any(record.get("model") for record in records(repo, "run"))


def test_cursor_is_asked_by_a_follow_up_and_answers_in_its_next_reply(repo, tmp_path, monkeypatch):
    set_up(repo, 'checkpoint = "always"')
    repo.commit("Add", {"a.py": CONFLICT})
    monkeypatch.chdir(tmp_path)

    def event(name, **fields):
        common = {"conversation_id": "c1", "cursor_version": "3", "transcript_path": None}
        fields |= {"hook_event_name": name, "workspace_roots": [str(repo.path)]}
        return send("cursor", {**common, **fields})

    call = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / "a.py")}}
    assert event("sessionStart", is_background_agent=False) == {}
    assert event("beforeSubmitPrompt", prompt="Resolve it.") == {}
    assert "conflict_markers" in event("preToolUse", **call)["additional_context"]
    repo.write("a.py", "x = 2\n")
    assert event("postToolUse", **call, tool_output="{}") == {}
    assert "self-report" in event("stop", status="completed", loop_count=0)["followup_message"]
    event("afterAgentResponse", text='{"confidence": 4, "accuracy": 4, "completeness": 5}')
    assert event("stop", status="completed", loop_count=1) == {}
    assert [record["why"] for record in records(repo, "end")] == ["signal"]


@pytest.mark.parametrize("attended", [True, False])
def test_the_user_is_asked_first_only_by_choice_and_only_if_present(attended, repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", str(int(attended)))
    call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    repo.write("README.md", "unsaved\n")
    assert "permissionDecision" not in json.dumps(send("claude", {**call, "session_id": "a"}))
    set_up(repo, "[signs]\nask = true\n")
    answer = send("claude", {**call, "session_id": "b"})["hookSpecificOutput"]
    assert answer.get("permissionDecision") == ("ask" if attended else None)
    assert "permissionDecision" not in json.dumps(send("codex", call, "--event", "pre"))
