"""Plants glitches, each with a healthy twin, and counts those that are named by the right kind."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .client import Client, Json
from .paths import KEPT
from .replay import WEB_ONLY, Build

# The cases of pages/glitches.jsx.
IN_THE_APP = {
    "flash": "empty-state login-form wrong-theme dialog-closes validation-error access-denied raw-keys unstyled-text"
    " brief-toast stale-user",
    "flicker": "list-blinks chart-blinks title-blinks remount form-blinks",
    "layout_shift": "late-promo late-chart late-image late-sidebar short-skeleton row-on-top",
    "reverted": "checkbox-back switch-back row-is-back status-back name-back",
    "duplicate": "two-toasts second-toast double-submit",
    "error": "false-success silent-refusal exception",
    "stuck": "spinner-stays saving-stays backdrop-stays",
    "freeze": "slow-sort slow-handler",
}
# No pixel shows these.
UNSEEN = {"double-submit", "false-success", "silent-refusal", "exception", "bootstrap-500", "mui-aborted"}
# Without requests to go by, a spinner is given five seconds.
STUCK_SPAN_MS, SPAN_MS = 5800, 2400


@dataclass
class Glitch:
    name: str
    kind: str
    page: str
    click: str = "Go"
    plant: tuple[str, Json] | None = None
    """A call that the healthy twin goes without."""


def on_click(script: str) -> tuple[str, Json]:
    return "evaluate", {"script": f"addEventListener('click', () => {{ {script} }}, {{ once: true, capture: true }})"}


def mock(**arguments: int | bool) -> tuple[str, Json]:
    return "network", {"action": "mock", "url": "/api", "times": 1, **arguments}


TABLE = "const table = document.querySelector('table');"
HIDE = "setTimeout(() => table.style.opacity = 0, 500); setTimeout(() => table.style.opacity = 1, 620)"
PUSH = "setTimeout(() => table.style.marginTop = '90px', 800)"


def planted() -> list[Glitch]:
    own = [
        Glitch(name, kind, f"glitches.html?case={name}") for kind, names in IN_THE_APP.items() for name in names.split()
    ]
    return [
        *own,
        Glitch("bootstrap-500", "error", "bootstrap.html", "Save", mock(status=500)),
        Glitch("mui-aborted", "error", "mui.html", "Reload", mock(abort=True)),
        Glitch("toastify-table", "flicker", "toastify.html", "Save", on_click(TABLE + HIDE)),
        Glitch("notyf-pushed", "layout_shift", "notyf.html", "Save", on_click(TABLE + PUSH)),
        Glitch("hot-toast-pushed", "layout_shift", "hot-toast.html", "Save", on_click(TABLE + PUSH)),
    ]


def kinds(data: Json) -> set[str]:
    return {finding["kind"] for finding in data["findings"]}


def play(glitch: Glitch, build: Build, site: str) -> dict[tuple[bool, bool], set[str]]:
    """The kinds that are named, by whether it is the healthy twin and whether only pixels are known."""
    found, marks, span_ms = {}, {}, STUCK_SPAN_MS if glitch.kind == "stuck" else SPAN_MS
    with tempfile.TemporaryDirectory() as project:
        with Client(build.binary, Path(project), {}) as client:
            client.call("start_buffer", {"target": f"{site}/{glitch.page}"})
            for is_healthy in [False, True]:
                if is_healthy:
                    twin = "" if glitch.plant else "&healthy"
                    client.call("act", {"action": "open", "text": f"/{glitch.page}{twin}", "max_images": 0})
                elif glitch.plant:
                    client.call(*glitch.plant)
                marks[is_healthy] = client.call("native_click", {"element": glitch.click}).data["mark"]
                length = SPAN_MS if is_healthy else span_ms
                found[is_healthy, False] = kinds(client.call("verify_from_buffer", {"span_ms": length}).data)
            client.call("stop_buffer", {"keep": True})
        kept = KEPT / "glitches" / glitch.name
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(Path(project, ".afterimage/buffers/b1"), kept)
        with (
            build.variant(kept, (*WEB_ONLY, "request", "control_changed"), []) as folder,
            Client(build.binary, Path(project), {}) as client,
        ):
            client.call("start_buffer", {"target": str(folder)})
            for is_healthy, mark in marks.items():
                found[is_healthy, True] = kinds(client.call("verify_from_buffer", {"since": mark}).data)
    return found


def run(names: list[str], build: Build, site: str) -> None:
    glitches = [glitch for glitch in planted() if not names or glitch.name in names]
    with ThreadPoolExecutor(2) as pool:
        results = list(zip(glitches, pool.map(lambda glitch: play(glitch, build, site), glitches), strict=True))
    print("| figure | measured | healthy twins with any finding |\n|---|---|---|")
    for is_plain, figure in [(False, "planted glitches named by the right kind"), (True, "the same from pixels alone")]:
        due = [(glitch, found) for glitch, found in results if not is_plain or glitch.name not in UNSEEN]
        missed = [glitch.name for glitch, found in due if glitch.kind not in found[False, is_plain]]
        accused = [glitch.name for glitch, found in due if found[True, is_plain]]
        print(f"| {figure} | {len(due) - len(missed)} of {len(due)}; not {missed} | {len(accused)} {accused} |")
