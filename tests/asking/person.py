"""Answers questions from a thread, as a person would from another shell."""

import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

from .refrain import Json, Refrain

# Gives the command that answers a question, without the id.
Policy = Callable[[Json], str]
POLL_SECONDS = 0.15


@dataclass(frozen=True)
class Asked:
    question: Json
    text: str
    answer: str


@contextmanager
def answering(refrain: Refrain, policy: Policy, log: str) -> Iterator[list[Asked]]:
    asked: list[Asked] = []
    leaving = Event()

    def attend() -> None:
        while not leaving.is_set():
            # One at a time, since an answer's rule may settle the others.
            for question in json.loads(refrain.text("approvals --json"))["approvals"][:1]:
                text, answer = _text(refrain, question["id"]), policy(question)
                reply = refrain.call(f"{answer} {question['id']}")
                failure = f" (failed with {reply})" if reply.status else ""
                refrain.note(log, f"{text}\n=> {answer}{failure}\n")
                # A page may withdraw its request before the answer comes.
                if any(earlier.question["id"] == question["id"] for earlier in asked):
                    raise RuntimeError(f"`{answer}` left its question open{failure}")
                asked.append(Asked(question, text, answer))
                break
            else:
                leaving.wait(POLL_SECONDS)

    with ThreadPoolExecutor(1) as pool:
        person = pool.submit(attend)
        try:
            yield asked
        finally:
            leaving.set()
            person.result()


def _text(refrain: Refrain, question: str) -> str:
    """What `approvals` shows of one question, less the lines with ids and paths."""
    block = re.search(rf"^{question} .*\n((?:.+\n)*)", refrain.text("approvals"), re.MULTILINE)
    lines = block[1].splitlines() if block else []
    return "\n".join(s for s in lines if not s.lstrip().startswith(("Screenshot", "Whole body")))
