"""Runs installers and servers."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Command = Sequence[str | Path]
Environment = Mapping[str, str]


class SetupError(Exception):
    """An app could not be installed or served, which says nothing about Refrain."""


def run(command: Command, folder: Path, env: Environment | None = None, stdin: str = "") -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise SetupError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _listens(address: int | Path) -> bool:
    if isinstance(address, Path):
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(address)) == 0
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", address)) == 0


@contextmanager
def server(
    command: Command, folder: Path, address: int | Path, env: Environment | None = None
) -> Iterator[None]:
    """Waits until the server listens on a port or a socket, and stops its workers with it."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 180
        while not _listens(address):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"{command[0]} did not start; see {log}")
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
