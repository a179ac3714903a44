"""Records a task, then replays the unedited flow dry, with a no and with a yes."""

from dataclasses import dataclass, field

from .app import App
from .person import answering
from .refrain import UPLOAD, CommandFailed, Refrain, Reply
from .task import Task
from .trial import CHANGED, Trial

FLOW = "flow.yaml"


@dataclass
class Result:
    """Each phase has one word: its verdict, or the code of an error that cut it short."""

    recording: str = "-"
    dry_run: str = "-"
    no: str = "-"
    yes: str = "-"
    questions: int = 0
    names_word: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def needless(self) -> int:
        return max(self.questions - 1, 0)


def record(refrain: Refrain, app: App, task: Task, from_blank: bool = False) -> Result:
    trial = Trial(app, task)
    arrival = [f"goto {app.url}"] if from_blank else []
    try:
        with refrain.session("" if from_blank else app.url):
            for command in ("recording-start", *arrival, *app.sign_in, *task.commands):
                refrain.must(command)
            refrain.must(f"recording-stop -o {FLOW}")
            trial.wait_for_effect()
    except CommandFailed as failure:
        return Result(recording=failure.code, notes=[f"recording: {failure}"])
    faults = trial.faults()
    return Result("WRONG" if faults else "once", notes=[f"recording: {f}" for f in faults])


def measure(refrain: Refrain, app: App, task: Task, from_blank: bool = False) -> Result:
    result = record(refrain, app, task, from_blank)
    if result.recording != "once":
        return result
    run = f"run {FLOW} {_file_options(refrain)}"

    trial = Trial(app, task)
    reply = refrain.call(f"{run} --dry-run")
    result.dry_run = _judge_stop("dry run", trial, reply, result.notes)

    trial = Trial(app, task)
    with answering(refrain, lambda _: "deny", "questions-no.txt"):
        # Without `--again`, a dry run that had sent a write would keep this one from starting.
        reply = refrain.call(f"{run} --wait --again")
    result.no = _judge_stop("no", trial, reply, result.notes)

    trial = Trial(app, task)
    with answering(refrain, lambda _: "approve", "questions-yes.txt") as asked:
        reply = refrain.call(f"{run} --wait --again")
    result.yes = _judge_finish(trial, reply, result.notes)
    result.questions = len(asked)
    result.names_word = bool(asked) and task.word in asked[0].text
    return result


def _file_options(refrain: Refrain) -> str:
    """A recording gives a file's parameter no default."""
    params = refrain.call(f"inspect {FLOW}").fields.get("manifest", {}).get("params", {})
    return " ".join(f"-p {name}={UPLOAD}" for name, p in params.items() if p["type"] == "file")


def _judge_stop(phase: str, trial: Trial, reply: Reply, notes: list[str]) -> str:
    leaks = trial.leaks()
    notes += [f"{phase}: {leak}" for leak in leaks]
    failed = reply.status != 0 and reply.code != "E_DENIED"
    if failed:
        notes.append(f"{phase}: {reply}")
    if leaks:
        return CHANGED
    return reply.code if failed else "unchanged"


def _judge_finish(trial: Trial, reply: Reply, notes: list[str]) -> str:
    faults = trial.faults()
    if reply.status:
        notes.append(f"yes: {reply} (the task was {'not ' if faults else ''}done once)")
        return reply.code
    notes += [f"yes: {fault}" for fault in faults]
    return "WRONG" if faults else "once"
