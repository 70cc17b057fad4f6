"""Contact sheets to label from. They know nothing of our method: frames are chosen by time, and compared pixel by pixel."""

import shutil
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFont

from .packing import read, unpack
from .paths import SHEETS
from .spans import Frame, Span, spans_of

COLUMNS, ROWS, CELL_WIDTH, CAPTION = 4, 4, 490, 22
# Every frame that stayed this long is shown. Of motion, one frame in this time, or less often in a long span.
HELD_MS, MOTION_MS, MOTION_FRAMES = 70, 130, 44
VISIBLE = 14


def chosen(span: Span) -> list[Frame]:
    moving = sum(frame.end - frame.start for frame in span.frames[1:] if frame.end - frame.start < HELD_MS)
    step, shown = max(MOTION_MS, moving / MOTION_FRAMES), [span.frames[0]]
    for frame in span.frames[1:]:
        if frame.end - frame.start >= HELD_MS or frame.start - shown[-1].start >= step or frame is span.frames[-1]:
            shown.append(frame)
    return shown


def difference(one: Image.Image, other: Image.Image) -> tuple[int, int, int, int] | None:
    if one.size != other.size:
        return (0, 0, *other.size)
    levels = ImageChops.difference(one.reduce(2), other.reduce(2)).convert("L")
    box = levels.point(lambda level: level > VISIBLE).getbbox()
    return box and (box[0] * 2, box[1] * 2, box[2] * 2, box[3] * 2)


def draw(span: Span, files: dict[int, Path], folder: Path) -> list[str]:
    """Writes the span's sheets, and returns a line for each of its frames."""
    cells: list[Image.Image] = []
    lines: list[str] = []
    before: Image.Image | None = None
    for frame in chosen(span):
        image = Image.open(files[frame.id]).convert("RGB")
        box = difference(before, image) if before else None
        before = image
        change = f"{box[0]},{box[1]} {box[2] - box[0]}x{box[3] - box[1]}" if box else "-"
        title = f"f{frame.id} {frame.start:+.0f}..{frame.end:+.0f}"
        lines.append(f"  {title}  differs at {change}")
        image.save(folder / f"f{frame.id}.png", compress_level=1)
        scale = CELL_WIDTH / max(image.size)
        small = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BOX)
        cell = Image.new("RGB", (small.width, small.height + CAPTION), "black")
        cell.paste(small, (0, CAPTION))
        pen = ImageDraw.Draw(cell)
        pen.text((2, 2), title, "yellow", ImageFont.load_default(16))
        if box:
            left, top, right, bottom = (edge * scale for edge in box)
            pen.rectangle((left - 3, top + CAPTION - 3, right + 3, bottom + CAPTION + 3), outline="magenta")
        cells.append(cell)
    width, height = (max(cell.size[side] for cell in cells) + 4 for side in (0, 1))
    for first in range(0, len(cells), COLUMNS * ROWS):
        page = cells[first : first + COLUMNS * ROWS]
        sheet = Image.new("RGB", (width * min(COLUMNS, len(page)), height * -(-len(page) // COLUMNS)), "gray")
        for place, cell in enumerate(page):
            sheet.paste(cell, (place % COLUMNS * width, place // COLUMNS * height))
        name = f"{span.id}-{first // (COLUMNS * ROWS) + 1}.png"
        sheet.save(folder / name, compress_level=1)
        lines.append(f"  sheet: {name}")
    return lines


def write(name: str) -> None:
    frames, recording, folder = unpack(name), read(name), SHEETS / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    files = {frame["id"]: frames / frame["file"] for frame in recording["frames"]}
    lines = []
    for span in spans_of(recording):
        size = Image.open(files[span.frames[-1].id]).size
        lines += [
            f"{span.id}: {span.mark['label']}; {span.length:.0f} ms; {size[0]}x{size[1]}",
            *draw(span, files, folder),
        ]
    (folder / "index.txt").write_text("\n".join(lines) + "\n")
