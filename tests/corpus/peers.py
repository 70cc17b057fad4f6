"""Plays the recordings of web programs to the real agent-browser, and scores its contact sheets beside our replies."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image, ImageChops, ImageStat

from .client import Json
from .flows import LIBRARIES, WEB_APPS
from .packing import read, unpack
from .paths import LABELS, ROOT, SOURCE
from .replay import Build
from .report import cell
from .score import Score, cost, image_tokens, score_states
from .spans import Span, spans_of

PROGRAM = ROOT / "target/tools/hosts/node_modules/.bin/agent-browser"
# The share of the pixels that must change for a frame to get on the sheet. The first is its default.
THRESHOLDS = [0.05, 0.01, 0.002]
# Its sheet's layout, in pixels.
CELL_WIDTH, GAP, CAPTION = 640, 8, 24
# It picks frames by their pixels alone, so a still screen need not be waited out.
LONGEST_STILL_MS = 120
# It gives up when frames come faster than it can compare them, and is then shown each for at least so long.
SHORTEST_FRAMES_MS = [0, 40, 120]
DELAYS_MS = range(0, 3001, 100)


class AgentBrowser:
    def __init__(self, home: Path) -> None:
        self.home = home
        flags = "--disable-background-networking,--disable-component-update,--disable-sync"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "AGENT_BROWSER_EXECUTABLE_PATH": shutil.which("chromium") or "chromium",
            "AGENT_BROWSER_ARGS": flags + (",--no-sandbox" if os.geteuid() == 0 else ""),
        }

    def run(self, *words: object) -> None:
        subprocess.run([PROGRAM, *map(str, words)], env=self.variables, check=True, stdout=subprocess.DEVNULL)

    def sheet(self, frames: list[tuple[Path, float]], threshold: float) -> Image.Image:
        """`frames` has each file with its milliseconds on the screen."""
        for shortest in SHORTEST_FRAMES_MS[:-1]:
            with suppress(subprocess.CalledProcessError):
                return self.play([(file, max(length, shortest)) for file, length in frames], threshold)
        return self.play([(file, SHORTEST_FRAMES_MS[-1]) for file, _ in frames], threshold)

    def play(self, frames: list[tuple[Path, float]], threshold: float) -> Image.Image:
        page = self.home / "player.html"
        listed = json.dumps([(file.as_uri(), min(length, LONGEST_STILL_MS)) for file, length in frames])
        page.write_text((SOURCE / "player.html").read_text().replace("FRAMES", listed))
        self.run("open", page.as_uri())
        self.run("record", "start", self.home / "span.mp4", "--fps", 10, "--contact-sheet-threshold", threshold)
        self.run("eval", "play()")
        self.run("record", "stop")
        return Image.open(self.home / "span.contact-sheet.png").convert("L")


@contextmanager
def agent_browser(size: tuple[int, int]) -> Iterator[AgentBrowser]:
    with tempfile.TemporaryDirectory() as home:
        peer = AgentBrowser(Path(home))
        try:
            peer.run("set", "viewport", *size)
            yield peer
        finally:
            peer.run("close")


def cells(sheet: Image.Image, size: tuple[int, int]) -> list[Image.Image]:
    height = round(size[1] * CELL_WIDTH / size[0])
    tops = range(GAP + CAPTION, sheet.height, height + GAP + CAPTION)
    lefts = range(GAP, sheet.width - GAP, CELL_WIDTH + GAP)
    every = (sheet.crop((left, top, left + CELL_WIDTH, top + height)) for top in tops for left in lefts)
    return [one for one in every if ImageStat.Stat(one).var[0] > 0]


def has_thing(shown: list[Image.Image], frames: list[Image.Image], span: Span, thing: Json, scale: float) -> bool:
    """Whether some cell, in the thing's place, is most like a frame from the thing's time."""
    for x, y, width, height in ([round(edge * scale) for edge in box] for box in thing["boxes"]):
        box, small = (x, y, x + max(width, 1), y + max(height, 1)), (min(width + 1, 96), min(height + 1, 54))
        crops = [frame.crop(box).resize(small) for frame in frames]
        for one in (one.crop(box).resize(small) for one in shown):
            distances = [ImageStat.Stat(ImageChops.difference(one, crop)).sum2[0] for crop in crops]
            least = min(distances)
            nearest = (frame for frame, distance in zip(span.frames, distances, strict=True) if distance == least)
            if any(frame.end > thing["from_ms"] and frame.start < thing["to_ms"] for frame in nearest):
                return True
    return False


def score(name: str, build: Build, rows: dict[str, Score]) -> None:
    recording, folder, labels = read(name), unpack(name), json.loads((LABELS / f"{name}.json").read_text())
    files, spans = {frame["id"]: folder / frame["file"] for frame in recording["frames"]}, spans_of(recording)
    size = Image.open(files[spans[0].frames[0].id]).size
    scale = CELL_WIDTH / size[0]
    with build.variant(folder, (), []) as copy:
        [answers] = build.at_the_ends(copy, spans, [{}])
    with agent_browser(size) as peer:
        for span, answer in zip(spans, answers, strict=True):
            assert answer
            ours = rows.setdefault("Afterimage", Score())
            score_states(ours, name, span, labels[span.id], answer, "")
            ours.values["cost"].append(cost(answer))
            things = [thing for thing in labels[span.id]["things"] if not thing.get("is_minor")]
            for delay in DELAYS_MS:
                at, row = (span.mark["done"] - span.mark["at"]) / 1000 + delay, f"a screenshot after {delay} ms"
                rows.setdefault(row, Score()).values["cost"].append(1)
                rows[row].values["things"] += [thing["from_ms"] <= at <= thing["to_ms"] for thing in things]
            small = (CELL_WIDTH, round(size[1] * scale))
            frames = [Image.open(files[one.id]).convert("L").resize(small) for one in span.frames if things]
            for threshold in THRESHOLDS:
                sheet = peer.sheet([(files[frame.id], frame.end - frame.start) for frame in span.frames], threshold)
                own, shown = rows.setdefault(f"agent-browser's sheet at {threshold}", Score()), cells(sheet, size)
                own.values["cost"].append(image_tokens(sheet.size) / image_tokens(size))
                own.values["things"] += [has_thing(shown, frames, span, thing, scale) for thing in things]


def run(names: list[str], build: Build) -> None:
    rows: dict[str, Score] = {}
    for flow in WEB_APPS + LIBRARIES:
        if flow.is_set_aside and flow.name in names:
            score(flow.name, build, rows)
    screenshots = sorted((row for row in rows if "screenshot" in row), key=lambda row: sum(rows[row].values["things"]))
    print("| means | labelled things shown | screenshots' tokens for an action |\n|---|---|---|")
    for row, own in rows.items():
        if row not in screenshots[:-1]:
            print(f"| {row} | " + " | ".join(cell(figure, own.values[figure]) for figure in ["things", "cost"]) + " |")
