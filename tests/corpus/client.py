"""Calls the server's tools over stdio, as a host does."""

import base64
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Reply:
    text: str
    images: list[bytes]
    data: Json


class ToolError(Exception):
    pass


class Client:
    def __init__(self, binary: Path, project: Path, variables: dict[str, str]) -> None:
        # The OCR models of whoever runs this must not change a figure.
        own = {"CLAUDE_PROJECT_DIR": str(project), "AFTERIMAGE_OCR_DIR": str(project)}
        environment = {**os.environ, **own, **variables}
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([binary], stdin=pipe, stdout=pipe, env=environment, text=True)
        self.last_id = 0
        host = {"name": "corpus", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": host})
        self.send({"method": "notifications/initialized"})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.communicate()

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method: str, params: Json) -> Json:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.server.stdout or []:
            message = json.loads(line)
            if message.get("id") == self.last_id:
                result: Json = message["result"]
                return result
        raise ToolError("The server ended.")

    def call(self, tool: str, arguments: Json) -> Reply:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(block["text"] for block in result["content"] if block["type"] == "text")
        if result.get("isError"):
            raise ToolError(text)
        images = [base64.b64decode(block["data"]) for block in result["content"] if block["type"] == "image"]
        return Reply(text, images, result.get("_meta", {}).get("afterimage", {}))
