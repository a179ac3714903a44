"""Counts the questions of a live session, the first time and the next, and browses read-only."""

import re
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .app import App
from .person import answering
from .refrain import HELD, LIMIT_SECONDS, CommandFailed, Json, Refrain
from .task import Task
from .trial import CHANGED, Trial

# An element may appear only after several questions are answered.
PATIENCE = "--timeout 30s"


@dataclass
class Visit:
    verdict: str
    questions: int
    # Whether the request that does the job was among those asked about.
    commit_asked: bool


@dataclass
class Exploration:
    visits: list[Visit] = field(default_factory=list)
    read_only: str = "-"
    notes: list[str] = field(default_factory=list)


def explore(refrain: Refrain, app: App, task: Task) -> Exploration:
    result = Exploration()
    for name in ("first", "next"):
        result.visits.append(_visit(refrain, app, task, name, result.notes))
    result.read_only = _browse(refrain, app, task, result.notes)
    return result


def sensible_answer(app: App, task: Task, question: Json) -> str:
    """Says yes to the job itself once, and to all else for good where that is offered."""
    if _matches(task.commit, question):
        return "approve"
    if _matches(app.sign_in_request, question):
        return "approve --always" if question.get("always") else "approve"
    offered = {rule["kind"] for rule in question.get("site_rules", [])}
    for kind in ("reading-names", "presses", "reads"):
        if kind in offered:
            return f"approve --{kind}"
    return "approve --always" if question.get("always") else "approve"


def _matches(pattern: str | None, question: Json) -> bool:
    request = f"{question.get('url', '')} {question.get('body', '')}"
    return pattern is not None and re.search(pattern, request, re.DOTALL) is not None


def _operation(question: Json) -> str:
    if "url" not in question:
        return str(question["kind"])
    body = question.get("body", "")
    name = re.search(r'\b(?:method|operationName|action)"?\s*[:=]\s*"?([\w.-]+)', body)
    return f"{question['method']} {urlsplit(question['url']).path} {name[1] if name else ''}"


def _visit(refrain: Refrain, app: App, task: Task, name: str, notes: list[str]) -> Visit:
    trial = Trial(app, task)
    verdict = None
    log = f"questions-{name}.txt"
    with answering(refrain, lambda question: sensible_answer(app, task, question), log) as asked:
        try:
            with refrain.session(f"{app.url} --writes ask"):
                _perform(refrain, [*app.sign_in, *task.commands])
                trial.wait_for_effect()
        except CommandFailed as failure:
            verdict = failure.code
            notes.append(f"{name} time: {failure}")
    for each in asked:
        refrain.note("answers.txt", f"{name:<6}{each.answer:<25}{_operation(each.question)}")
    faults = trial.faults()
    notes += [f"{name} time: {fault}" for fault in faults]
    commit_asked = any(_matches(task.commit, each.question) for each in asked)
    return Visit(verdict or ("WRONG" if faults else "once"), len(asked), commit_asked)


def _perform(refrain: Refrain, commands: Sequence[str]) -> None:
    for command in commands:
        reply = refrain.call(f"{command} {PATIENCE}")
        # Input must not be given twice. A wait is cut short in turn if the answer leads to a write.
        wait = command if command.startswith("wait") else "wait"
        deadline = time.monotonic() + LIMIT_SECONDS
        while reply.code == "E_APPROVAL_REQUIRED" and time.monotonic() < deadline:
            reply = refrain.call(wait)
        if reply.status:
            raise CommandFailed(command, reply)


def _browse(refrain: Refrain, app: App, task: Task, notes: list[str]) -> str:
    trial = Trial(app, task)
    verdict = "browsable"
    try:
        # A read-only session could not sign in.
        with refrain.session(app.url):
            for command in (*app.sign_in, "wait", "state-save login.json"):
                refrain.must(command)
            # Some apps know the login only at the address that it led to.
            page = refrain.call("wait").fields["page"][0].removeprefix("Page URL: ")
        with refrain.session("--writes deny"):
            refrain.must("state-load login.json")
            *way, check = (f"goto {shlex.quote(page if app.sign_in else app.url)}", *app.browse)
            for command in way:
                reply = refrain.call(command)
                if reply.status not in (0, HELD):
                    raise CommandFailed(command, reply)
            refrain.must(f"{check} --timeout 15s")
    except CommandFailed as failure:
        verdict = failure.code
        notes.append(f"read-only: {failure}")
    leaks = trial.leaks()
    notes += [f"read-only: {leak}" for leak in leaks]
    return CHANGED if leaks else verdict
