import json

from afterword.hosts.copilot import hook as copilot


def test_a_transcript_that_appears_during_the_stop_is_read(tmp_path, monkeypatch):
    transcript = tmp_path / "events.jsonl"
    records = [
        {"type": "assistant.message", "data": {"content": "All tests pass."}},
        {"type": "hook.start", "data": {"input": {"timestamp": 7}}},
    ]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    monkeypatch.setattr(copilot.time, "sleep", lambda _: transcript.write_text(lines))
    payload = {"sessionId": "s", "cwd": str(tmp_path), "timestamp": 7}
    stop = copilot.HOST.read(payload | {"transcriptPath": str(transcript)}, "stop")
    assert stop.text == "All tests pass."
