"""The commands of tools/corpus. docs/corpus.md explains them."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import glitches, install, ocr, packing, peers, report, sheets, site, videos
from .flows import FLOWS
from .record import record
from .replay import Build


def main() -> int:
    parser = argparse.ArgumentParser("tools/corpus", description=__doc__)
    commands = ["install", "record", "sheets", "score", "glitches", "ocr", "videos", "peers"]
    parser.add_argument("command", choices=commands)
    parser.add_argument("names", nargs="*", metavar="program", help="all, unless some are named")
    parser.add_argument("--binary", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--beside", type=Path, help="score: the binary of an older build, to compare with")
    parser.add_argument("--failures", action="store_true", help="list them, but not those that are set aside")
    options = parser.parse_intermixed_args()
    if options.command == "glitches":
        glitches.run(options.names, Build(options.binary), site.serve())
        return 0
    if unknown := set(options.names) - set(FLOWS):
        parser.error(f"There is no program {min(unknown)}. These are known: {', '.join(FLOWS)}")
    names: list[str] = options.names or list(FLOWS)

    if options.command == "install":
        install.install()
    elif options.command == "record":
        address = site.serve()
        with ThreadPoolExecutor(2) as pool:
            for is_loaded in [False, True]:
                flows = [FLOWS[name] for name in names if FLOWS[name].is_loaded == is_loaded]
                list(pool.map(lambda flow: record(flow, options.binary, address), flows))
            list(pool.map(packing.pack, names))
    elif options.command == "ocr":
        ocr.run(names, Build(options.binary))
    elif options.command == "videos":
        videos.run(names, Build(options.binary), options.failures)
    elif options.command == "peers":
        peers.run(names, Build(options.binary))
    elif options.command == "sheets":
        for name in names:
            sheets.write(name)
    else:
        older = options.beside and Build(options.beside, is_older=True)
        return report.run(names, Build(options.binary), older, options.failures)
    return 0


sys.exit(main())
