#!/usr/bin/env python3
"""Run a real coding agent offline against a scripted model, to test hooks end to end.

    python rig.py install --prefix DIR
    python rig.py run --host claude --prefix DIR --repo REPO --home HOME \\
                      --script SCRIPT.json --out OUT

SCRIPT.json is a list of model turns. A turn is one step, or a list of steps sent together:

    {"read": "a.py"}
    {"edit": "a.py", "old": "x = 1", "new": "x = 2"}   whole lines, or Codex's patch fails
    {"write": "b.py", "content": "y = 1\\n"}
    {"shell": "pytest -q"}
    {"tool": "Grep", "input": {"pattern": "x"}}        any tool, by the host's own name
    {"say": "Done."}                                   alone in a turn, it ends the agent's work

Turns past the end of the script are answered with "(script exhausted)". OUT receives:

    requests.jsonl           every request body the model got, one per line
    stdout.txt, stderr.txt   the CLI's output
    result.json              {"exit", "timed_out", "turns", "script_turns", "seconds"}

The rig exits with the CLI's status (124 on timeout). It needs Linux, Python 3.10+, Node 20+,
and the `unshare` and `ip` programs. It is no file sandbox: give it a scratch REPO and HOME.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from rig_hosts import HOSTS, Host
from rig_model import Call, MockModel, Reply

TIMED_OUT = 124


def install(options: argparse.Namespace) -> int:
    pinned = [HOSTS[name].package for name in options.host or HOSTS]
    packages = [package for package in pinned if not is_installed(options.prefix, package)]
    if not packages:
        return 0
    options.prefix.mkdir(parents=True, exist_ok=True)
    npm = ["npm", "install", "--prefix", str(options.prefix), "--save-exact", "--no-audit"]
    return subprocess.call([*npm, "--no-fund", *packages])


def is_installed(prefix: Path, package: str) -> bool:
    name, _, version = package.rpartition("@")
    manifest = prefix / "node_modules" / name / "package.json"
    return manifest.exists() and json.loads(manifest.read_bytes())["version"] == version


def translate(step: dict, host: Host, repo: Path) -> str | Call:
    match step:
        case {"say": str(text)}:
            return text
        case {"read": str(name)}:
            return host.read(host.locate(repo, name))
        case {"edit": str(name), "old": str(old), "new": str(new)}:
            return host.edit(host.locate(repo, name), old, new)
        case {"write": str(name), "content": str(content)}:
            return host.write(host.locate(repo, name), content)
        case {"shell": str(command)}:
            return host.shell(command)
        case {"tool": str(name), "input": args}:
            return Call(name, args)
    raise ValueError(f"not a script step: {json.dumps(step)}")


def load_script(path: Path, host: Host, repo: Path) -> list[Reply]:
    script = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(script, list):
        raise ValueError("the script must be a JSON list")
    turns = [turn if isinstance(turn, list) else [turn] for turn in script]
    return [[translate(step, host, repo) for step in turn] for turn in turns]


def isolate() -> None:
    """Replace this process with itself in a new network namespace, keeping only PATH."""
    enter, back = ["unshare", "--net"], []
    if os.geteuid() != 0:
        # Root in a user namespace just long enough to bring up loopback.
        enter.append("--map-root-user")
        back = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    loopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "rig"]
    again = [sys.executable, "-B", __file__, *sys.argv[1:], "--isolated"]
    os.execvpe("unshare", [*enter, *loopback, *back, *again], {"PATH": os.environ["PATH"]})


def require_offline() -> None:
    # Some kernels put idle tunnel devices in every namespace, so look at routes, not devices.
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        sys.exit("rig: refusing to run with a route to the network")


def run_cli(command: list[str], env: dict[str, str], options: argparse.Namespace) -> int:
    with (
        (options.out / "stdout.txt").open("wb") as stdout,
        (options.out / "stderr.txt").open("wb") as stderr,
    ):
        process = subprocess.Popen(
            command,
            cwd=options.repo,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        return process.wait(options.timeout)
    except subprocess.TimeoutExpired:
        return TIMED_OUT
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # the CLI's own process group
        process.wait()


def run(options: argparse.Namespace) -> int:
    host = HOSTS[options.host]
    program = options.prefix / "node_modules" / ".bin" / options.host
    if not program.exists():
        sys.exit(f"rig: {program} is missing; run `rig.py install` first")
    if not options.repo.is_dir():
        sys.exit(f"rig: {options.repo} is not a directory")
    try:
        replies = load_script(options.script, host, options.repo)
    except (OSError, ValueError) as error:
        sys.exit(f"rig: {options.script}: {error}")
    if not options.isolated:
        isolate()
    require_offline()

    options.home.mkdir(parents=True, exist_ok=True)
    options.out.mkdir(parents=True, exist_ok=True)
    host.prepare(options.home)
    model = MockModel(replies, options.out / "requests.jsonl", options.stock)
    threading.Thread(target=model.serve_forever, daemon=True).start()

    trust_args, trust_env = ((), ()) if options.untrusted else (host.trust_args, host.trust_env)
    command = [str(program), *host.args(options.prompt, model.url), *trust_args, *options.arg]
    if options.manage:
        command = [str(program), *options.arg]
    if options.caller:
        # The program finds the CLI on PATH, and can read its arguments for the mock in RIG_ARGS.
        command = [options.caller, *options.arg]
        found = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        wired = json.dumps(host.args(options.prompt, model.url))
        options.env = [("PATH", found), ("RIG_ARGS", wired), *options.env]
        trust_env = ()
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True) as scratch:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(options.home),
            "TMPDIR": scratch,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            **host.env(model.url),
            **dict(trust_env),
            **dict(options.env),
        }
        status = run_cli(command, env, options)
    result = {
        "exit": status,
        "timed_out": status == TIMED_OUT,
        "turns": model.turns,
        "script_turns": len(replies),
        "seconds": round(time.monotonic() - started, 1),
    }
    (options.out / "result.json").write_text(json.dumps(result) + "\n")
    print(json.dumps(result))
    return status


def absolute(text: str) -> Path:
    return Path(text).resolve()


def assignment(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)

    add = commands.add_parser("install", help="install the pinned CLIs with npm").add_argument
    add("--prefix", type=absolute, required=True)
    add("--host", choices=HOSTS, action="append", help="only this host (repeatable)")

    add = commands.add_parser("run", help="run one headless session").add_argument
    add("--host", choices=HOSTS, required=True)
    for name in ("--prefix", "--repo", "--home", "--script", "--out"):
        add(name, type=absolute, required=True)
    add("--prompt", default="Do the task.")
    add("--timeout", type=float, default=120, help="seconds (default 120)")
    add("--env", type=assignment, action="append", default=[], metavar="NAME=VALUE")
    add("--arg", action="append", default=[], help="extra CLI argument, as --arg=--continue")
    add("--manage", action="store_true", help="run only the --arg words, as to install a plugin")
    add("--caller", help="run this program, which starts the CLI itself, with the --arg words")
    add("--stock", default="ok", help="the answer to a request that offers no tools")
    add("--untrusted", action="store_true", help="do not trust the folder or its hooks")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)

    options = parser.parse_args()
    return install(options) if options.command == "install" else run(options)


if __name__ == "__main__":
    sys.exit(main())
