"""Records programs with apitrace, and replays them."""
import re
import subprocess
import sys
from pathlib import Path

import pictures
from drivers import Driver

SWAP = "eglSwapBuffers.* = EGL_TRUE"
# eglretrace gives up on a context that the driver refused, and takes a config for no API to be one for OpenGL ES 1.
MISREPLAYED = "(?:eglCreateContext.* = NULL|eglChooseConfig(?!.*EGL_RENDERABLE_TYPE).*)"


def calls(trace: Path, pattern: str) -> list[int]:
    """The numbers of the EGL calls that match, as apitrace prints them."""
    dump = subprocess.run(["apitrace", "dump", "--grep=^egl", trace], capture_output=True, text=True, errors="replace")
    return [int(number) for number in re.findall(rf"^(\d+) (?:@\d+ )?{pattern}$", dump.stdout, re.MULTILINE)]


def record(driver: Driver, command: list[str], seconds: float, trace: Path, frames: int | None = None) -> None:
    """Keeps whole frames, up to a number, and drops what eglretrace stumbles on."""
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
    dropped = [-1, *(call for call in calls(raw, MISREPLAYED) if call < swaps[-1]), swaps[-1] + 1]
    kept = ",".join(f"{a + 1}-{b - 1}" for a, b in zip(dropped, dropped[1:]) if b > a + 1)
    subprocess.run(["apitrace", "trim", f"--calls={kept}", f"--output={trace}", raw], capture_output=True, check=True)
    raw.unlink()


def retrace(driver: Driver, trace: Path, *options: str) -> bytes:
    done = subprocess.run(["eglretrace", "--headless", "--benchmark", *options, trace], capture_output=True,
                          env=driver.having(WAFFLE_PLATFORM="surfaceless_egl").environment)
    if done.returncode != 0:
        sys.exit(f"{done.stderr.decode(errors='replace')}the replay of {trace} on {driver.name} "
                 f"ended with status {done.returncode}")
    return done.stdout


def frame_time(driver: Driver, trace: Path) -> float:
    """Milliseconds, as the mean of the whole replay with its loading."""
    summary = re.search(rb"Rendered (\d+) frames in ([\d.]+) secs", retrace(driver, trace))
    if not summary:
        sys.exit(f"eglretrace did not time {trace}")
    return 1000 * float(summary[2]) / int(summary[1])


def compare(drivers: list[Driver], trace: Path, frames: int, folder: Path) -> list[float]:
    """The agreement of evenly spaced frames, in their order. The pictures stay in the folder."""
    swaps = calls(trace, SWAP)
    swaps = sorted({swaps[-1 - i * len(swaps) // frames] for i in range(frames)})
    for driver in drivers:
        stream = retrace(driver, trace, f"--snapshot={','.join(map(str, swaps))}", "--snapshot-prefix=-")
        subprocess.run(["pamsplit", "-quiet", "-", folder / f"{driver.name}-%d.ppm"], input=stream, check=True)
    return [pictures.agreement(*(folder / f"{driver.name}-{i}.ppm" for driver in drivers)) for i in range(len(swaps))]
