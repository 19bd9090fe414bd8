"""Compares pictures, which are binary PPM files."""
import subprocess
from pathlib import Path

TOLERANCE = 8
NEEDED_SHARE = 0.99


def is_blank(picture: Path) -> bool:
    pixels = subprocess.run(["pamtopnm", picture], stdout=subprocess.PIPE, check=True).stdout.split(b"\n", 3)[3]
    return pixels[3:] == pixels[:-3]


def agreement(ours: Path, theirs: Path) -> float:
    """The share of pixels whose channels all lie within the tolerance.

    It is zero if even the mean difference is beyond that, as then they are two pictures and not two roundings of one.
    """
    done = subprocess.run(["pamarith", "-difference", ours, theirs], capture_output=True)
    if done.returncode != 0:
        return 0
    difference = done.stdout.split(b"\n", 3)[3]
    if sum(difference) > TOLERANCE * len(difference):
        return 0
    differs = difference.translate(bytes(value > TOLERANCE for value in range(256)))
    red, green, blue = (int.from_bytes(differs[channel::3], "little") for channel in range(3))
    return 1 - (red | green | blue).bit_count() / (len(differs) // 3)
