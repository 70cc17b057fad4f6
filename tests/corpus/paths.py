"""Where the corpus lives."""

from pathlib import Path

SOURCE = Path(__file__).resolve().parent
ROOT = SOURCE.parents[1]
PACKED = SOURCE / "recordings"
LABELS = SOURCE / "labels"

WORK = ROOT / "target/corpus"
PROGRAMS = WORK / "programs"
KEPT = WORK / "kept"
UNPACKED = WORK / "unpacked"
SHEETS = WORK / "sheets"
