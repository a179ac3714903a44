"""Tries a wheel and an npm package through each tool that runs or installs them.

Usage: check.py WHEEL NPM_PACKAGE, with the Python of the environment that has uv and pipx.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

TIMEOUT = 300
# The flow does not exist, so no job ever reaches the machine's scheduler.
SCHEDULE = "schedule add job --every hour --scheduler cron -- run missing.yaml"


@dataclass
class User:
    """Someone with an empty home folder and no Rust, who starts Refrain with `command`."""

    home: Path
    environment: dict[str, str]
    command: list[str]

    @contextmanager
    def start(self, line: str, *, stderr: int | None = None) -> Iterator[subprocess.Popen[str]]:
        with subprocess.Popen(
            self.command + line.split(),
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
        ) as process:
            signal.alarm(TIMEOUT)
            try:
                yield process
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                signal.alarm(0)

    def expect(self, line: str, status: int, *texts: str) -> None:
        with self.start(line, stderr=subprocess.STDOUT) as process:
            printed = process.communicate()[0]
        assert process.returncode == status and all(text in printed for text in texts), (
            f"`{line}` ended with {process.returncode}. Expected {status} and {texts}:\n{printed}"
        )


def main(wheel: str, npm_package: str) -> None:
    signal.signal(signal.SIGALRM, time_out)
    runners = [
        ["uvx", "--from", wheel, "refrain"],
        ["pipx", "run", "--backend=pip", "--spec", wheel, "refrain"],
        ["npx", "--yes", "--package", npm_package, "refrain"],
    ]
    for runner in runners:
        with new_user(runner) as user:
            check_demo(user)
            check_mcp(user)
            check_session(user)
            user.expect(SCHEDULE, 2, "is in a cache")
            # npx starts a command through sh, and Debian's passes no signal on.
            user.environment["npm_config_script_shell"] = "bash"
            check_signals(user)
    installers = [
        ["uv", "tool", "install", wheel],
        ["pipx", "install", "--backend=pip", wheel],
        ["npm", "install", "--global", npm_package],
    ]
    for installer in installers:
        with new_user(installer) as user:
            user.expect("", 0)
            user.command = [str(user.home / ".local/bin/refrain")]
            check_demo(user)
            user.expect(SCHEDULE, 2, "missing.yaml")


def time_out(*_: object) -> None:
    raise TimeoutError(f"a command took more than {TIMEOUT} s")


@contextmanager
def new_user(command: list[str]) -> Iterator[User]:
    with tempfile.TemporaryDirectory() as folder:
        home, tools = Path(folder, "home"), Path(folder, "bin")
        home.mkdir()
        tools.mkdir()
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        search = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        for name in ["uv", "uvx", "pipx", "node", "npm", "npx"]:
            (tools / name).symlink_to(shutil.which(name, path=search) or sys.exit(f"no {name}"))
        path = f"{tools}:/usr/bin:/bin"
        assert not shutil.which("cargo", path=path), f"Rust is in {path}"
        # pipx itself needs a newer pip than Python may come with.
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder, "pip"]
        if command[0] == "pipx":
            subprocess.run([*download, "--disable-pip-version-check"], check=True)
        environment = {
            "HOME": str(home),
            "PATH": path,
            "REFRAIN_BROWSER": os.environ.get("REFRAIN_BROWSER", ""),
            "npm_config_prefix": str(home / ".local"),
            # A package must need nothing from a registry.
            "UV_OFFLINE": "1",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": folder,
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
        }
        yield User(home, environment, command)
    print("ok:", *command, flush=True)


def check_demo(user: User) -> None:
    user.expect("demo --json", 3, "E_APPROVAL_REQUIRED", "the shop received: 0.")
    user.expect("demo --json --approve order", 0, "Order 1: 2", "the shop received: 1.")


def check_mcp(user: User) -> None:
    """Nothing but the protocol may be on stdout, and the server ends with its input."""
    with user.start("mcp") as server:

        def send(method: str, **fields: object) -> None:
            message = json.dumps({"jsonrpc": "2.0", "method": method, **fields})
            print(message, file=server.stdin, flush=True)

        assert server.stdout
        client = {"name": "check", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        send("initialize", id=1, params=hello)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "refrain"
        send("notifications/initialized")
        send("tools/list", id=2)
        assert json.loads(server.stdout.readline())["result"]["tools"]
        assert (server.communicate()[0], server.returncode) == ("", 0)


def check_signals(user: User) -> None:
    """A terminal signals the whole process group, and a supervisor only what it started."""
    for send, number in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]:
        with user.start("demo --json --wait", stderr=subprocess.STDOUT) as run:
            assert run.stdout
            assert any("refrain approve" in line for line in run.stdout), "the demo did not ask"
            send(run.pid, number)
            printed = run.stdout.read()
            assert "E_INTERRUPTED" in printed and run.wait() == 1, (
                f"{number.name} ended the run with {run.wait()}:\n{printed}"
            )


def check_session(user: User) -> None:
    """A daemon answers only the file that it was started from, which a tool must not replace."""
    try:
        user.expect("open", 0)
        user.expect("snapshot", 0)
    finally:
        user.expect("close", 0)


if __name__ == "__main__":
    main(*(str(Path(file).resolve()) for file in sys.argv[1:]))
