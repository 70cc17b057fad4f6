"""Gets a build's answers for a recording. Any build that has `afterimage replay` can be asked."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image

from .client import Client, Json, Reply, ToolError
from .packing import read, unpack
from .spans import Span, spans_of

DEFAULT_WAIT_MS, LOOK_EVERY_MS = 3000, 100
# What a phone does not report.
WEB_ONLY = ("text_", "unread", "widget_", "layout_shift", "long_task")
DATED = ("frame", "text_shown", "text_gone", "widget_shown", "widget_gone")
# Builds before the corpus refuse a recording that has these.
NEWER_KINDS = ("widget_", "layout_shift", "long_task", "request_body", "request_status", "message_sent", "aiming")


@dataclass
class Answer:
    text: str
    data: Json
    sizes: list[tuple[int, int]]


@dataclass
class Waited:
    """What a verify would have answered, had it been called with the action."""

    at_ms: float
    changed: bool
    settled: bool
    has_late_result: bool = False


@dataclass
class Answers:
    """For one span. The first three are given at its end."""

    whole: Answer
    changes_only: Answer | None
    without_text: Answer
    waited: Waited


def answer_of(reply: Reply) -> Answer:
    return Answer(reply.text, reply.data, [Image.open(BytesIO(image)).size for image in reply.images])


def verify_at(span: Span, at_ms: float) -> list[int | Json]:
    """The entry that a live verify leaves in a recording."""
    mark, at = span.mark["at"], span.mark["at"] + round(at_ms * 1000)
    data = {"mark": span.mark, "options": {"max_images": 0}, "at": at, "probe": {}, "check": "c1"}
    data["span"] = {"start": mark, "end": at}
    return [at, {"kind": "answer", "data": data}]


def looks(span: Span) -> list[float]:
    done = (span.mark["done"] - span.mark["at"]) / 1000
    times = [done + waited for waited in range(LOOK_EVERY_MS, DEFAULT_WAIT_MS + 1, LOOK_EVERY_MS)]
    return [at for at in times if at < span.length]


class Build:
    def __init__(self, binary: Path, is_older: bool = False) -> None:
        self.binary, self.is_older = binary, is_older

    @contextmanager
    def variant(self, frames: Path, left_out: tuple[str, ...], added: list[list[int | Json]]) -> Iterator[Path]:
        recording = json.loads((frames / "recording.json").read_text())
        left_out += NEWER_KINDS if self.is_older else ()
        kept = [entry for entry in recording["entries"] if not entry[1]["kind"].startswith(left_out)]
        # A live verify waits for the frames and the text that are on their way. The verifies that are added cannot.
        for entry in kept if added else []:
            entry[0] = min(entry[0], entry[1]["data"][0]) if entry[1]["kind"] in DATED else entry[0]
        recording["entries"] = sorted(kept + added, key=lambda entry: entry[0])
        with tempfile.TemporaryDirectory(dir=frames.parent) as folder:
            for file in frames.iterdir():
                if file.name != "recording.json":
                    os.link(file, Path(folder, file.name))
            text = json.dumps(recording)
            # Nor do those builds know a drag from other input.
            text = text.replace('"input": "drag"', '"input": "other"') if self.is_older else text
            Path(folder, "recording.json").write_text(text)
            yield Path(folder)

    def at_the_ends(self, folder: Path, spans: list[Span], arguments: list[Json]) -> list[list[Answer | None]]:
        """For each of `arguments`, each span's answer. There is none if the build does not know an argument."""

        def ask(span: Span, more: Json) -> Answer | None:
            try:
                return answer_of(client.call("verify_from_buffer", {"since": span.id, **more}))
            except ToolError:
                if self.is_older and more:
                    return None
                raise

        with tempfile.TemporaryDirectory() as project, Client(self.binary, Path(project), {}) as client:
            client.call("start_buffer", {"target": str(folder), "timeout_ms": 600_000})
            return [[ask(span, more) for span in spans] for more in arguments]

    def as_answered(self, name: str, times: list[tuple[Span, float]]) -> list[Json]:
        with self.variant(unpack(name), (), [verify_at(span, at) for span, at in times]) as folder:
            printed = subprocess.check_output([self.binary, "replay", folder, "--as-answered", "--json"])
        answers: list[Json] = json.loads(printed)["spans"]
        return answers

    def waited(self, name: str, spans: list[Span]) -> list[Waited]:
        """A wait ends at the first look that finds the screen settled, or else at the last."""
        times = [(span, at) for span in spans for at in looks(span)]
        ends: dict[str, Waited] = {}
        for (span, at), data in zip(times, self.as_answered(name, times), strict=True):
            if span.id not in ends or not ends[span.id].settled:
                ends[span.id] = Waited(at, data["changed"], data["settled"], data.get("late_result") is not None)
        return [ends[span.id] for span in spans]

    def answers(self, name: str) -> list[Answers]:
        spans = spans_of(read(name))
        with self.variant(unpack(name), (), []) as folder:
            whole, changes = self.at_the_ends(folder, spans, [{}, {"screen": "changes"}])
        with self.variant(unpack(name), WEB_ONLY, []) as folder:
            [without_text] = self.at_the_ends(folder, spans, [{}])
        all_ways = zip(whole, changes, without_text, self.waited(name, spans), strict=True)
        return [Answers(one, changed, plain, waited) for one, changed, plain, waited in all_ways if one and plain]
