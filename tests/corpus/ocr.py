"""Holds what OCR reads in the corpus's passing messages against what the page itself said."""

import tempfile
from pathlib import Path

from .client import Client, Json
from .flows import FLOWS
from .packing import read, unpack
from .paths import ROOT
from .replay import WEB_ONLY, Build
from .spans import spans_of


def messages(name: str, build: Build) -> list[tuple[str, str]]:
    """The mark and the text of each line that the page had in a passing state."""
    recording, found = read(name), []
    lines = {entry["data"][2]["text"] for _, entry in recording["entries"] if entry["kind"] == "text_shown"}
    spans = spans_of(recording)
    [answers] = build.at_the_ends(unpack(name), spans, [{"max_images": 0}])
    for span, answer in zip(spans, answers, strict=True):
        states: list[Json] = answer.data["states"] if answer else []
        for state in (state for state in states if not state["current"] and state["text"]):
            own = [line for line in lines if line in state["text"] and sum(map(str.isalpha, line)) >= 4]
            found += [(span.id, line) for line in own if not any(line in other != line for other in own)]
    return sorted(set(found))


def run(names: list[str], build: Build) -> None:
    exact, sure, total = 0, 0, 0
    for name in (name for name in names if not str(FLOWS[name].start["target"]).startswith(("tui:", "window:"))):
        wanted = messages(name, build)
        with (
            build.variant(unpack(name), WEB_ONLY, []) as folder,
            tempfile.TemporaryDirectory() as project,
            Client(build.binary, Path(project), {"AFTERIMAGE_OCR_DIR": str(ROOT / "target/tools/ocr")}) as client,
        ):
            client.call("start_buffer", {"target": str(folder), "timeout_ms": 600_000})
            for mark, line in wanted:
                reply = client.call("verify_from_buffer", {"since": mark, "wait_text": line, "max_images": 0})
                answer = next(row for row in reply.text.splitlines() if row.startswith("Text "))
                is_sure = reply.data["text_status"] in ("appeared", "already_present")
                is_exact = is_sure or "was found only" in answer or "is on screen" in answer
                exact, sure, total = exact + is_exact, sure + is_sure, total + 1
                if not is_sure and not FLOWS[name].is_set_aside:
                    print(name, mark, answer)
    print(f"| OCR reads a passing message exactly | {exact} of {total} | {sure} surely enough for a pass |")
