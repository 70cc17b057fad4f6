"""The spans of a recording, one for each mark. Times are in ms from the span's mark."""

from dataclasses import dataclass

from .client import Json


@dataclass
class Frame:
    id: int
    start: float
    end: float


@dataclass
class Span:
    mark: Json
    length: float
    frames: list[Frame]
    """The first is the one that was on screen at the mark."""

    @property
    def id(self) -> str:
        return f"m{self.mark['id']}"


def entries(recording: Json, kind: str) -> list[tuple[int, Json]]:
    return [(at, entry) for at, entry in recording["entries"] if entry["kind"] == kind]


def spans_of(recording: Json) -> list[Span]:
    marks = list({entry["data"]["id"]: entry["data"] for _, entry in entries(recording, "mark")}.values())
    aimings = [at for at, _ in entries(recording, "aiming")]
    shots = [entry["data"] for _, entry in entries(recording, "frame") if entry["data"][1] is not None]
    ends = [at for at, _ in shots[1:]] + [recording["ended"]]
    spans = []
    for mark, following in zip(marks, [mark["at"] for mark in marks[1:]] + [recording["ended"]], strict=True):
        # The next action may scroll to its element before its mark.
        start, end = mark["at"], max((at for at in aimings if mark["done"] < at < following), default=following)
        shown = ((id, at, until) for (at, id), until in zip(shots, ends, strict=True) if at < end and until > start)
        frames = [Frame(id, (at - start) / 1000, (min(until, end) - start) / 1000) for id, at, until in shown]
        spans.append(Span(mark, (end - start) / 1000, frames))
    return spans
