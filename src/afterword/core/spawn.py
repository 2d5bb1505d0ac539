"""Run a program and read its output, without `subprocess`, which costs the hook two starts."""

from __future__ import annotations

import os
import sys
import time

_SIGKILL, _SIGPIPE = 9, 13


def run(
    words: list[str], env: dict[str, str], stdin: bytes, timeout: float | None
) -> tuple[int, bytes, bytes]:
    """Its exit status, output and errors. Raises TimeoutError, or OSError if it cannot start."""
    if sys.platform == "win32" or stdin or timeout is None:
        import subprocess

        try:
            done = subprocess.run(words, input=stdin, capture_output=True, timeout=timeout, env=env)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        return done.returncode, done.stdout, done.stderr
    (output, to_output), (errors, to_errors) = os.pipe(), os.pipe()
    actions = [
        (os.POSIX_SPAWN_DUP2, to_output, 1),
        (os.POSIX_SPAWN_DUP2, to_errors, 2),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
    ]
    try:
        try:
            child = os.posix_spawnp(
                words[0], words, env, file_actions=actions, setsigdef=[_SIGPIPE]
            )
        finally:
            os.close(to_output)
            os.close(to_errors)
        try:
            read = _read_all((output, errors), time.monotonic() + timeout)
        except BaseException:
            os.kill(child, _SIGKILL)
            raise
        finally:
            status = os.waitpid(child, 0)[1]
    finally:
        os.close(output)
        os.close(errors)
    return os.waitstatus_to_exitcode(status), b"".join(read[output]), b"".join(read[errors])


def _read_all(pipes: tuple[int, ...], end: float) -> dict[int, list[bytes]]:
    if sys.platform == "win32":
        raise NotImplementedError
    import select

    read: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    waiting, left = select.poll(), len(pipes)
    for pipe in pipes:
        waiting.register(pipe, select.POLLIN)
    while left:
        ready = waiting.poll(max(0.0, end - time.monotonic()) * 1_000)
        if not ready:
            raise TimeoutError
        for pipe, _ in ready:
            read[pipe].append(os.read(pipe, 2**16))
            if not read[pipe][-1]:
                waiting.unregister(pipe)
                left -= 1
    return read
