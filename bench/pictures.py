"""Compares pictures, which are binary PPM files."""
import subprocess
from pathlib import Path

TOLERANCE = 8
NEEDED_SHARE = 0.99


def agreement(ours: Path, theirs: Path) -> float:
    """The share of pixels whose channels all lie within the tolerance."""
    done = subprocess.run(["pamarith", "-difference", ours, theirs], capture_output=True)
    if done.returncode != 0:
        return 0
    differs = done.stdout.split(b"\n", 3)[3].translate(bytes(value > TOLERANCE for value in range(256)))
    red, green, blue = (int.from_bytes(differs[channel::3], "little") for channel in range(3))
    return 1 - (red | green | blue).bit_count() / (len(differs) // 3)
