"""The two drivers that are compared, each as the words that run a command on it."""
import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NEWER_MESA = ROOT.parent / "shared/peer/mesa"
SYSTEM_MESA = "env __EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="tepui's build folder (default: build)")
    parser.add_argument("--peer", type=shlex.split, metavar="COMMAND",
                        default=shlex.quote(str(NEWER_MESA)) if NEWER_MESA.exists() else SYSTEM_MESA,
                        help="runs its arguments on Mesa (default: ../shared/peer/mesa, or else the system's Mesa)")


def tepui(options: argparse.Namespace) -> str:
    command = options.build.resolve() / "tools/tepui"
    if not command.exists():
        sys.exit(f"there is no {command}: run scripts/build")
    return str(command)


def launchers(options: argparse.Namespace) -> dict[str, list[str]]:
    """By the word that GL_RENDERER begins with."""
    return {"tepui": [tepui(options), "run", "--"], "llvmpipe": ["env", "LIBGL_ALWAYS_SOFTWARE=1", *options.peer]}


class Driver(NamedTuple):
    """Without its launcher, whose time and memory are not the driver's."""
    name: str
    environment: dict[str, str]

    def having(self, **variables: str) -> "Driver":
        return Driver(self.name, self.environment | variables)

    def with_threads(self, count: int) -> "Driver":
        return self.having(TEPUI_THREADS=str(count), LP_NUM_THREADS=str(count))

    def with_cache(self, folder: Path) -> "Driver":
        return self.having(TEPUI_CACHE_DIR=str(folder), MESA_SHADER_CACHE_DIR=str(folder))


def both(options: argparse.Namespace) -> list[Driver]:
    """tepui, and then llvmpipe."""
    found = []
    for name, launcher in launchers(options).items():
        listing = os.fsdecode(subprocess.run([*launcher, "env", "-0"], stdout=subprocess.PIPE, check=True).stdout)
        found.append(Driver(name, dict(entry.split("=", 1) for entry in listing.split("\0") if entry)))
    return found


def restart_under_weston() -> None:
    """Runs this program again with a compositor of its own, so that the desktop takes no part."""
    if os.environ.get("WAYLAND_DISPLAY") != "headless":
        headless = str(ROOT / "scripts/headless")
        os.execv(headless, [headless, sys.executable, "-B", *sys.argv])
