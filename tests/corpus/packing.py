"""Packs a kept buffer to be small enough for git, and unpacks it. Frames of one size in a row become one video."""

import json
import lzma
import shutil
import subprocess
import tempfile
from itertools import groupby
from pathlib import Path

from PIL import Image

from .client import Json
from .paths import KEPT, PACKED, UNPACKED

# One key frame and no smoothing, so that what did not change gets no noise.
STEADY = ["-g", "99999", "-sc_threshold", "0", "-bf", "0", "-refs", "8", "-x264-params", "no-deblock=1:ipratio=1:psy=0"]
CODECS = {
    "jpg": ["-c:v", "libx264", "-preset", "faster", "-qp", "20", "-pix_fmt", "yuvj444p", *STEADY],
    "png": ["-c:v", "libx264rgb", "-preset", "faster", "-qp", "0", *STEADY],
}
DECODERS = {"jpg": ["-qmin", "1", "-q:v", "2", "-pix_fmt", "yuvj444p"], "png": ["-compression_level", "1"]}


def ffmpeg(*words: str | Path) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *words], check=True)


def kind_of(file: Path) -> tuple[str, tuple[int, int]]:
    with Image.open(file) as image:
        return "jpg" if image.format == "JPEG" else "png", image.size


def pack(name: str) -> None:
    kept, packed = KEPT / name, PACKED / name
    shutil.rmtree(packed, ignore_errors=True)
    packed.mkdir(parents=True)
    recording = json.loads((kept / "recording.json").read_text())
    for part in ["file", "sketch"]:
        frames = [frame for frame in recording["frames"] if part in frame]
        kinds = [(kind_of(kept / frame[part]), frame) for frame in frames]
        for index, ((extension, _), pairs) in enumerate(groupby(kinds, lambda pair: pair[0])):
            alike = [frame for _, frame in pairs]
            video = f"{part}{index}-{extension}"
            with tempfile.TemporaryDirectory() as folder:
                for number, frame in enumerate(alike, 1):
                    Path(folder, f"{number}.{extension}").symlink_to(kept / frame[part])
                    frame[part] = f"{video}-{number}.{extension}"
                ffmpeg("-i", f"{folder}/%d.{extension}", *CODECS[extension], packed / f"{video}.mp4")
    (packed / "recording.json.xz").write_bytes(lzma.compress(json.dumps(recording, separators=(",", ":")).encode()))


def read(name: str) -> Json:
    recording: Json = json.loads(lzma.decompress((PACKED / name / "recording.json.xz").read_bytes()))
    return recording


def unpack(name: str) -> Path:
    """Returns a folder that `afterimage replay` takes."""
    packed, folder = PACKED / name, UNPACKED / name
    done = folder / "recording.json"
    if done.exists() and done.stat().st_mtime > (packed / "recording.json.xz").stat().st_mtime:
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for video in packed.glob("*.mp4"):
        extension = video.stem.split("-")[1]
        ffmpeg("-i", video, *DECODERS[extension], folder / f"{video.stem}-%d.{extension}")
    (folder / "manifest.json").touch()
    done.write_text(json.dumps(read(name)))
    return folder
