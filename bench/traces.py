"""Records programs with apitrace, and replays them."""
import re
import subprocess
import sys
from pathlib import Path

from drivers import Driver

SWAP = "eglSwapBuffers.* = EGL_TRUE"
# eglretrace gives up on a context that the driver refused, and takes a config for no API to be one for OpenGL ES 1.
MISREPLAYED = "(?:eglCreateContext.* = NULL|eglChooseConfig(?!.*EGL_RENDERABLE_TYPE).*)"


def calls(trace: Path, pattern: str) -> list[int]:
    """The numbers of the EGL calls that match, as apitrace prints them."""
    dump = subprocess.run(["apitrace", "dump", "--grep=^egl", trace], capture_output=True, text=True, errors="replace")
    return [int(number) for number in re.findall(rf"^(\d+) (?:@\d+ )?{pattern}$", dump.stdout, re.MULTILINE)]


def record(driver: Driver, command: list[str], seconds: float, trace: Path, frames: int | None = None) -> None:
    """Keeps whole frames, up to a number, and drops what eglretrace stumbles on. A copy has the first frame alone."""
    raw, log = trace.with_suffix(".raw"), trace.with_suffix(".log")
    raw.unlink(missing_ok=True)
    # apitrace completes its file on SIGINT.
    stop = ["timeout", "--signal=INT", "--kill-after=5", str(seconds)]
    with log.open("w") as output:
        subprocess.run(["apitrace", "trace", "--api", "egl", "--output", raw, *stop, *command],
                       env=driver.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    swaps = calls(raw, SWAP)[:frames]
    if not swaps:
        sys.exit(f"the program showed no frame through EGL in {seconds} seconds; its output is in {log}")
    dropped = [-1, *calls(raw, MISREPLAYED)]
    for part, end in (trace.with_suffix(".first"), swaps[0] + 1), (trace, swaps[-1] + 1):
        gaps = [*(call for call in dropped if call < end), end]
        kept = ",".join(f"{a + 1}-{b - 1}" for a, b in zip(gaps, gaps[1:]) if b > a + 1)
        subprocess.run(["apitrace", "trim", f"--calls={kept}", f"--output={part}", raw], capture_output=True,
                       check=True)
    raw.unlink()


def retrace(driver: Driver, trace: Path, *options: str) -> bytes:
    done = subprocess.run(["eglretrace", "--headless", "--benchmark", *options, trace], capture_output=True,
                          env=driver.having(WAFFLE_PLATFORM="surfaceless_egl").environment)
    if done.returncode != 0:
        sys.exit(f"{done.stderr.decode(errors='replace')}the replay of {trace} on {driver.name} "
                 f"ended with status {done.returncode}")
    return done.stdout


def frame_time(driver: Driver, trace: Path) -> float:
    """Milliseconds, as the mean of the frames after the first, which pays for starting the driver."""
    def replay(path: Path) -> tuple[int, float]:
        summary = re.search(rb"Rendered (\d+) frames in ([\d.]+) secs", retrace(driver, path))
        if not summary:
            sys.exit(f"eglretrace did not time {path}")
        return int(summary[1]), float(summary[2])

    (frames, seconds), (_, first) = replay(trace), replay(trace.with_suffix(".first"))
    return 1000 * (seconds - first) / (frames - 1)


def spaced_frames(trace: Path, count: int) -> list[int]:
    swaps = calls(trace, SWAP)
    return sorted({swaps[-1 - i * len(swaps) // count] for i in range(count)})


def last_frames(trace: Path) -> list[int]:
    """Of each context."""
    swaps = calls(trace, SWAP)
    ends = [*calls(trace, "eglCreateContext.*"), swaps[-1] + 1]
    return sorted({max(swap for swap in swaps if swap < end) for end in ends if end > swaps[0]})


def snapshots(drivers: list[Driver], trace: Path, swaps: list[int], folder: Path) -> list[tuple[Path, Path]]:
    """Each driver's pictures of some frames."""
    for driver in drivers:
        stream = retrace(driver, trace, f"--snapshot={','.join(map(str, swaps))}", "--snapshot-prefix=-")
        subprocess.run(["pamsplit", "-quiet", "-", folder / f"{driver.name}-%d.ppm"], input=stream, check=True)
    return [(folder / f"{drivers[0].name}-{i}.ppm", folder / f"{drivers[1].name}-{i}.ppm") for i in range(len(swaps))]
