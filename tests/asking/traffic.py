"""Lists what each of a task's commands sends, to explain a result."""

import re
from collections.abc import Iterator

from .app import App
from .refrain import Refrain
from .task import Task

TOKEN = re.compile(r"[?&][^=&]*(nonce|token|csrf)[^=&]*=", re.IGNORECASE)
NAMING_HEADER = re.compile(r"content-type|.*(action|method|operation).*", re.IGNORECASE)


def describe(refrain: Refrain, app: App, task: Task) -> Iterator[str]:
    app.reset()
    seen: set[str] = set()
    with refrain.session(""):
        for command in (f"goto {app.url}", *app.sign_in, *task.commands):
            refrain.must(command)
            refrain.must("wait")
            yield f"$ {command}"
            listing = refrain.text("requests --static --raw")
            for number, method, url, rest in re.findall(
                r"(?m)^(\d+)\. \[(\w+)\] (\S+)(.*)", listing
            ):
                if f"{number} {url}" not in seen and (method != "GET" or TOKEN.search(url)):
                    seen.add(f"{number} {url}")
                    yield f"  {method} {url.removeprefix(app.origin)}{rest}"
                    yield from _details(refrain, number)


def _details(refrain: Refrain, number: str) -> Iterator[str]:
    for header in refrain.text(f"request-headers {number} --raw").splitlines():
        if NAMING_HEADER.fullmatch(header.partition(":")[0]):
            yield f"      {header}"
    if body := " ".join(refrain.text(f"request-body {number} --raw").split()):
        yield f"      {body[:200]}"
