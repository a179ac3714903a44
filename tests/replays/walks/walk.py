"""Records one walk, replays it, and compares the two."""

import shutil
import tempfile
import time
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from asking.processes import SetupError
from asking.refrain import Refrain, Reply

from ..person import Desktop, Stuck, recording
from .actions import Action
from .site import Site
from .view import look
from .walkers import Walker

Verdict = Literal["replays", "fails", "WRONG", "unmeasured"]
FLOW = "flow.yaml"
PACE_SECONDS = 0.35


@dataclass
class Walk:
    verdict: Verdict = "unmeasured"
    # What tells one failure from another: an error's code, or the start of the effect that differs.
    code: str = ""
    detail: str = ""
    # The verdict of the recorder's own rehearsal, if it made one.
    rehearsal: str | None = None
    actions: list[Action] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def failed(self) -> bool:
        return self.verdict in ("fails", "WRONG")

    @property
    def flagged(self) -> bool:
        return self.rehearsal not in (None, "replays")

    def __str__(self) -> str:
        rehearsal = f", rehearsal: {self.rehearsal}" if self.rehearsal else ""
        size = f"{len(self.actions)} actions, {len(self.effects)} effects, {self.seconds:.0f} s"
        return f"{self.verdict} ({size}{rehearsal}) {self.detail}".strip()


@dataclass(frozen=True)
class Course:
    """All that stays the same while a walk is shrunk."""

    binary: Path
    desktop: Desktop
    site: Site
    seed: int

    def take(self, walker: Walker, folder: Path) -> Walk:
        shutil.rmtree(folder, ignore_errors=True)
        walk, start = Walk(), time.monotonic()
        with tempfile.TemporaryDirectory(prefix="walk-") as home:
            refrain = Refrain(self.binary, Path(home), folder)
            try:
                if self._record(refrain, walker, walk):
                    self._replay(refrain, walk)
            except (Stuck, SetupError) as error:
                walk.detail = str(error).partition("\n")[0]
        walk.seconds = time.monotonic() - start
        refrain.note("verdict.txt", str(walk))
        return walk

    def _record(self, refrain: Refrain, walker: Walker, walk: Walk) -> bool:
        self.site.reset()
        url = self.site.url(self.seed)
        with recording(refrain, self.desktop, url, FLOW) as person:
            self.site.begin(person)
            person.pace = PACE_SECONDS
            while action := walker(view := look(person)):
                if urlsplit(person.page.url).netloc != urlsplit(url).netloc:
                    raise Stuck(f"the walk left its site, for {person.page.url}")
                walk.actions.append(action)
                refrain.note("actions.jsonl", str(action))
                action.perform(person, view)
            self.site.finish(person)
            person.pause()
            # Before the end, since a rehearsal makes requests too.
            walk.effects = self.site.effects()
        refrain.note("recorded.txt", "\n".join(walk.effects))
        walk.rehearsal = (person.summary.get("rehearsal") or {}).get("verdict")
        if not person.summary.get("ok"):
            reply = Reply(1, person.summary)
            walk.verdict, walk.code, walk.detail = "fails", reply.code, f"record: {reply}"
        return not walk.failed

    def _replay(self, refrain: Refrain, walk: Walk) -> None:
        self.site.reset()
        reply = refrain.call(f"run {FLOW} --yes --again")
        effects = self.site.effects()
        refrain.note("replayed.txt", "\n".join(effects))
        if reply.status:
            walk.verdict, walk.code, walk.detail = "fails", reply.code, str(reply)
        elif effects != walk.effects:
            pairs = zip_longest(walk.effects, effects, fillvalue="nothing")
            recorded, replayed = next(pair for pair in pairs if pair[0] != pair[1])
            walk.verdict, walk.detail = "WRONG", f"{replayed[:120]} instead of {recorded[:120]}"
            walk.code = " ".join(recorded.split()[:2])
        else:
            walk.verdict = "replays"
