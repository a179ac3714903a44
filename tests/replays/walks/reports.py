"""What the pages' widgets tell the server, and which of it a replay must repeat."""

from collections.abc import Iterable
from dataclasses import dataclass

DRAFTS = "/api/drafts/"


@dataclass(frozen=True, order=True)
class Report:
    at: int
    method: str
    path: str
    value: str

    def __str__(self) -> str:
        return f"{self.method} {self.path} {self.value}"


def committed(reports: Iterable[Report]) -> list[Report]:
    """A replay may fill where a person typed, so a run of drafts counts only by where it ends."""
    ordered = sorted(reports)
    kept = []
    drafts: dict[str, str] = {}
    for index, report in enumerate(ordered):
        if report.path.startswith(DRAFTS):
            goes_on = index + 1 < len(ordered) and ordered[index + 1].path == report.path
            if goes_on or drafts.get(report.path, '""') == report.value:
                continue
            drafts[report.path] = report.value
        kept.append(report)
    return kept
