"""Installs the programs that the corpus records, and bundles its pages. It needs Debian and micromamba."""

import os
import shutil
import subprocess
from pathlib import Path

from .paths import PROGRAMS, ROOT, SOURCE

DEBIAN = [
    "btop",
    "geany",
    "gnome-calculator",
    "mousepad",
    "nano",
    "adwaita-icon-theme",
    "fonts-noto-core",
    "git",
    "iproute2",
]
CONDA = ["code-server=4.114.0", "lazygit=0.62.1"]
PYPI = [
    "dash==4.5.2",
    "django==5.2.20",
    "gradio==6.34.0",
    "jupyterlab==4.7.0",
    "marimo==0.26.1",
    "nicegui==4.2.0",
    "shiny==1.8.0",
    "streamlit==1.69.0",
    "textual==8.2.8",
]
NODE = PROGRAMS / "node"
SITE = NODE / "site"
BINARIES = [PROGRAMS / "python/bin", PROGRAMS / "conda/bin", ROOT / "target/tools/gitea/bin"]


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def install() -> None:
    run(ROOT / "tools/install")
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    run(*as_root, "apt-get", "install", "-y", "-qq", "--no-install-recommends", *DEBIAN)
    if not (PROGRAMS / "conda").exists():
        run("micromamba", "create", "-q", "-y", "-p", PROGRAMS / "conda", "-c", "conda-forge", *CONDA)
    run("python3", "-m", "venv", PROGRAMS / "python")
    run(PROGRAMS / "python/bin/pip", "install", "-q", *PYPI)
    NODE.mkdir(exist_ok=True)
    shutil.copy(SOURCE / "pages/package.json", NODE)
    run("npm", "install", "--silent", "--no-audit", "--no-fund", "--legacy-peer-deps", "--prefix", NODE)
    bundle()


def bundle() -> None:
    shutil.copytree(SOURCE / "pages", NODE / "pages", dirs_exist_ok=True)
    pages = [page for page in (NODE / "pages").glob("*.jsx") if page.stem != "shop"]
    options = ["--bundle", "--minify", "--jsx=automatic", "--conditions=production", "--log-level=error"]
    run(NODE / "node_modules/.bin/esbuild", *pages, *options, "--loader:.woff2=file", f"--outdir={SITE}")
    shutil.copytree(NODE / "node_modules/@excalidraw/excalidraw/dist/prod/fonts", SITE / "fonts", dirs_exist_ok=True)
    for page in pages:
        styles = f"<link rel=stylesheet href={page.stem}.css>" if (SITE / f"{page.stem}.css").exists() else ""
        head = "<!doctype html><meta charset=utf-8><meta name=viewport content='width=device-width'>"
        body = f"<link rel=icon href=data:,>{styles}<div id=root></div><script src={page.stem}.js></script>"
        (SITE / f"{page.stem}.html").write_text(head + body)
