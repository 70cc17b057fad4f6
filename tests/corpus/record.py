"""Plays a flow, and keeps its recording. Nothing is verified meanwhile, so no answer of ours shapes a span."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .client import Client, ToolError
from .flow import Flow
from .install import BINARIES
from .paths import KEPT, SOURCE


@contextmanager
def running(command: list[str], variables: dict[str, str]) -> Iterator[str]:
    """Gives the first line that the command prints."""
    environment = {**os.environ, **variables}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment, text=True
    ) as process:
        try:
            yield next(process.stdout or iter([""])).strip()
        finally:
            process.terminate()


def start_desktop(stack: ExitStack, variables: dict[str, str]) -> None:
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    variables["DISPLAY"] = ":" + stack.enter_context(running(screen, variables))
    bus = ["dbus-daemon", "--session", "--nofork", "--print-address=1", f"--address=unix:dir={variables['HOME']}"]
    variables["DBUS_SESSION_BUS_ADDRESS"] = stack.enter_context(running(bus, variables))
    stack.enter_context(running(["openbox", "--startup", "echo ready"], variables))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def record(flow: Flow, binary: Path, site: str) -> None:
    values = {"{site}": site, "{port}": str(free_port()), "{apps}": "./apps"}

    def filled(text: str) -> str:
        for name, value in values.items():
            text = text.replace(name, value)
        return text

    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="corpus", ignore_cleanup_errors=True))
        project = Path(home, "project")
        shutil.copytree(SOURCE / "apps", project / "apps")
        path = os.pathsep.join([*map(str, BINARIES), os.environ["PATH"]])
        variables = {"HOME": home, "XDG_RUNTIME_DIR": home, "PATH": path, "LANG": "C.UTF-8", **flow.variables}
        prepare = ["sh", "-ec", filled(flow.prepare)]
        subprocess.run(prepare, cwd=project, env={**os.environ, **variables}, check=True, capture_output=True)
        if flow.start["target"].startswith("window:"):
            start_desktop(stack, variables)
        client = stack.enter_context(Client(binary, project, variables))
        start = {**json.loads(filled(json.dumps(flow.start))), "retention_ms": 600_000}
        while client.call("start_buffer", start).data["source"] == "starting":
            pass
        time.sleep(flow.lead)
        for _ in range((os.cpu_count() or 1) if flow.is_loaded else 0):
            stack.enter_context(running([sys.executable, "-uc", "print()\nwhile True: pass"], {}))
        for step in flow.steps:
            try:
                client.call(step.tool, step.arguments)
            except ToolError as error:
                screen = client.call("list_elements", {}).text
                raise ToolError(f"{flow.name}, {step.arguments}: {error}\n{screen}") from None
            time.sleep(step.pause)
        client.call("stop_buffer", {"keep": True})
        shutil.rmtree(KEPT / flow.name, ignore_errors=True)
        shutil.copytree(project / ".afterimage/buffers/b1", KEPT / flow.name)
