"""Encodes the recordings as other programs would, and scores what is told of a video that has no marks."""

import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from .client import Json
from .flows import FLOWS
from .packing import ffmpeg, read, unpack
from .paths import LABELS, PACKED, WORK
from .replay import Answer, Build
from .report import cell
from .score import Score, score_states
from .spans import Frame, Span, entries, spans_of

# Playwright's own arguments, and what a phone's recorder does: H.264 at full size, with a frame for each change.
ENCODERS = {
    "playwright.webm": "-r 25 -c:v libvpx-vp9 -qmin 0 -qmax 50 -crf 8 -deadline realtime -cpu-used 8 -lag-in-frames 0 "
    "-b:v 1000k -vf scale='min(800,iw)':-2 -pix_fmt yuv420p",
    "phone.mp4": "-vsync vfr -enc_time_base 1:1000 -c:v libx264 -preset veryfast -crf 23 -bf 0 -g 60 "
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p",
}
FIGURES = {
    "things": "labelled things that are listed",
    "states": "listed states that are real and distinct",
    "undisputed": "actions with no finding that their label lacks",
}


def shots(recording: Json) -> list[tuple[int, int]]:
    return [tuple(entry["data"]) for _, entry in entries(recording, "frame") if entry["data"][1] is not None]


def encode(name: str, kind: str) -> Path:
    video, folder, recording = WORK / "videos" / f"{name}-{kind}", unpack(name), read(name)
    if video.exists() and video.stat().st_mtime > (PACKED / name / "recording.json.xz").stat().st_mtime:
        return video
    video.parent.mkdir(exist_ok=True)
    files = {frame["id"]: folder / frame["file"] for frame in recording["frames"]}
    shown = [(at, files[id]) for at, id in shots(recording) if id in files]
    shown.append((recording["ended"], shown[-1][1]))
    ends = [at for at, _ in shown[1:]] + [recording["ended"] + 1000]
    lines = (
        f"file '{file}'\noption framerate 1000\nduration {max(end - at, 1000)}us\n"
        for (at, file), end in zip(shown, ends, strict=True)
    )
    with tempfile.TemporaryDirectory(dir=video.parent) as scratch:
        Path(scratch, "list").write_text("".join(lines))
        ffmpeg("-f", "concat", "-safe", "0", "-i", f"{scratch}/list", *ENCODERS[kind].split(), Path(scratch, kind))
        Path(scratch, kind).rename(video)
    return video


def score(name: str, kind: str, build: Build) -> Score:
    recording, labels, result = read(name), json.loads((LABELS / f"{name}.json").read_text()), Score()
    # The OCR models of whoever runs this must not change a figure.
    variables = {**os.environ, "AFTERIMAGE_OCR_DIR": str(WORK)}
    printed = subprocess.check_output([build.binary, "replay", encode(name, kind), "--json"], env=variables)
    scenes: list[Json] = json.loads(printed)["spans"]
    with Image.open(unpack(name) / recording["frames"][-1]["file"]) as last:
        sizes = {"source_size": last.size, "size": scenes[0]["size"]}
    for span in spans_of(recording):
        label, mark = labels[span.id], (span.mark["at"] - shots(recording)[0][0]) / 1000
        passing = (state for scene in scenes for state in scene["states"] if state["frame"] and not state["current"])
        own = [{**state, "start_ms": state["start_ms"] - mark, "image": 1} for state in passing]
        # The labels know only what came and went within one span. What the next action took away may be real too.
        own = [state for state in own if 0 <= int(state["frame"][1:]) - mark < span.length]
        own = [state for state in own if is_labelled(state, span, label)]
        times = {int(state["frame"][1:]) for state in own}
        frames = [Frame(time, time - mark - 40, time - mark + 40) for time in times]
        answer = Answer("".join(f"f{time} \n" for time in times), {**sizes, "states": own}, [])
        where = f"{name}-{kind} {span.id} at {mark:.0f} ({span.mark['label']})"
        score_states(result, where, Span(span.mark, span.length, frames), label, answer, "")
        found = (one for scene in scenes for one in scene["findings"] if 0 <= one["at_ms"] - mark < span.length)
        disputed = [one for one in found if one["kind"] not in label["glitches"]]
        result.count("undisputed", not disputed, f"{where} {disputed}")
    return result


def is_labelled(state: Json, span: Span, label: Json) -> bool:
    """Whether the labels have a say on it: it ends within the span, or is in the time of one of its things."""
    end = state["start_ms"] + state["duration_ms"]
    is_within = state["start_ms"] > -100 and end <= span.length
    shown = state["start_ms"] + state["duration_ms"] / 2
    return bool(is_within or any(thing["from_ms"] <= shown <= thing["to_ms"] for thing in label["things"]))


def run(names: list[str], build: Build, lists_failures: bool) -> None:
    jobs = [(name, kind) for kind in ENCODERS for name in names]
    columns: dict[str, Score] = {}
    with ThreadPoolExecutor(2) as pool:
        for (name, kind), own in zip(jobs, pool.map(lambda job: score(job[0], job[1], build), jobs), strict=True):
            group = "set aside" if FLOWS[name].is_set_aside else "tuned on"
            columns.setdefault(f"{group}, {kind}", Score()).add(own)
    columns = dict(sorted(columns.items()))
    print("| figure | " + " | ".join(columns) + " |\n|---" + "|---" * len(columns) + "|")
    for figure, words in FIGURES.items():
        print(f"| {words} | " + " | ".join(cell(figure, own.values[figure]) for own in columns.values()) + " |")
    for heading, own in columns.items():
        if lists_failures and heading.startswith("tuned on"):
            print("\n".join(sorted(own.failures)))
