"""Runs the tests of sample.txt from Debian's piglit package."""
import os
import re
import shlex
import subprocess
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PIGLIT = Path(os.environ.get("PIGLIT_DIR", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit"))
SAMPLE = Path(__file__).with_name("sample.txt")
TIERS = ("interpret", "compile")
TIMEOUT_SECONDS = 120


def run_test(tepui: Path, command: str, environment: dict[str, str]) -> bool:
    """A skip is a failure too: every test in the sample applies."""
    program, *arguments = shlex.split(command)
    try:
        done = subprocess.run([tepui, "run", "--", PIGLIT / "bin" / program, *arguments], cwd=PIGLIT, env=environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              errors="replace", timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        print(f"TIMED OUT: {command}", flush=True)
        return False
    passed = done.returncode == 0 and re.findall(r'PIGLIT: \{"result": "(\w+)"', done.stdout)[-1:] == ["pass"]
    if not passed:
        print(f"FAILED with status {done.returncode}: {command}\n{done.stdout[-1000:]}", flush=True)
    return passed


def run_sample(tepui: Path, tier: str) -> list[bool]:
    commands = [line for line in SAMPLE.read_text().splitlines() if line and not line.startswith("#")]
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        environment = os.environ | {"PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(PIGLIT),
                                    "TEPUI_TIER": tier, "TEPUI_CACHE_DIR": cache}
        results = list(pool.map(lambda command: run_test(tepui, command, environment), commands))
    print(f"TEPUI_TIER={tier}: {results.count(True)} of {len(results)}", flush=True)
    return results
