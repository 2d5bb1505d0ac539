"""What a first `uvx --from SOURCE afterword review --history` costs, from an empty cache.

    python benchmarks/first_install.py --history FOLDER [--before SOURCE]

FOLDER holds `repo`, a checkout, and `home`, with its agents' transcripts where they keep them.
`--before` is another version's source, to measure in the same way.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, row, skip

# How this machine reaches its package index and the model hub.
PASSED_ON = ("PATH", "SSL_", "REQUESTS_CA", "UV_", "HF_HUB_", "HF_ENDPOINT", "HTTP", "http")


def megabytes(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum({path.stat().st_ino: path.stat().st_size for path in files}.values()) / 1e6


def downloaded(cache, scratch):
    """uv keeps no archive, so the same wheels are fetched again to weigh them."""
    names = {path.stem for path in cache.glob("archive-v*/*/*.dist-info")}
    pins = ["==".join(name.rsplit("-", 1)) for name in names if not name.startswith("afterword-")]
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "--no-deps",
        "-d",
        scratch / "wheels",
    ]
    subprocess.run([*download, *pins], check=True)
    return megabytes(scratch / "wheels"), len(pins)


def measure(source, history):
    uvx = shutil.which("uvx", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    with tempfile.TemporaryDirectory() as folder:
        scratch, repo = Path(folder), history / "repo"
        env = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
        env |= {"HOME": str(history / "home"), "UV_CACHE_DIR": str(scratch / "uv")}
        env |= {f"XDG_{name}_HOME": str(scratch / name) for name in ("CACHE", "STATE")}
        command = [uvx or skip("needs uv"), "--python", sys.executable, "--from", source]
        changes = ["git", "status", "--porcelain"]
        before = subprocess.check_output(changes, cwd=repo)
        began, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        try:
            review = ["afterword", "review", "--history", "--json"]
            reply = subprocess.check_output([*command, *review], cwd=repo, env=env)
            seconds = time.monotonic() - began
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
            assert json.loads(reply)["data"]["history"]["files"], "no transcript was read"
            assert subprocess.check_output(changes, cwd=repo) == before, "git sees a change"
        finally:
            shutil.rmtree(repo / ".afterword", ignore_errors=True)
        wheels, count = downloaded(scratch / "uv", scratch)
        model = megabytes(scratch / "CACHE")
        return {
            "downloaded": f"{wheels + model:.0f} MB ({count} wheels; model {model:.0f} MB)",
            "on disk": f"{megabytes(scratch / 'uv') + model:.0f} MB",
            "time": f"{seconds:.0f} s (CPU {cpu:.0f} s)",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=lambda text: Path(text).resolve())
    parser.add_argument("--before")
    options = parser.parse_args()
    if not options.history:
        skip("needs --history, a folder with a checkout and its agents' transcripts")
    if (options.history / "repo/.afterword").exists():
        skip("the checkout has been reviewed before")
    before = measure(options.before, options.history) if options.before else {}
    for name, value in measure(str(ROOT), options.history).items():
        row(f"First review with uvx: {name}", value, before.get(name, ""))


if __name__ == "__main__":
    main()
