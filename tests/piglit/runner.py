"""Runs samples of Debian's piglit package: one on the cpu driver, and a smaller one on each simulated chip."""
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
SIMULATOR_SAMPLE = Path(__file__).with_name("simulator_sample.txt")
TIERS = ("interpret", "compile")
CHIPS = ("renoir", "a630", "gm107")
TIMEOUT_SECONDS = 120
WORKERS = len(os.sched_getaffinity(0))


def read_list(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def run_test(launcher: list[str], command: str, variables: dict[str, str], piglit: Path = PIGLIT) -> str | None:
    """What the test printed, if it passed. A skip is a failure too: every test in the sample applies."""
    program, *arguments = shlex.split(command)
    environment = os.environ | variables | {"PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(piglit)}
    try:
        done = subprocess.run([*launcher, "--", piglit / "bin" / program, *arguments], cwd=piglit, env=environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              errors="replace", timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        print(f"TIMED OUT: {command}", flush=True)
        return None
    passed = done.returncode == 0 and re.findall(r'PIGLIT: \{"result": "(\w+)"', done.stdout)[-1:] == ["pass"]
    if not passed:
        print(f"FAILED with status {done.returncode}: {command}\n{done.stdout[-1000:]}", flush=True)
    return done.stdout if passed else None


def run_list(title: str, sample: Path, launcher: list[str], variables: dict[str, str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(WORKERS) as pool:
        variables = variables | {"TEPUI_CACHE_DIR": cache}
        outputs = pool.map(lambda command: run_test(launcher, command, variables), read_list(sample))
        results = [output is not None for output in outputs]
    print(f"{title}: {results.count(True)} of {len(results)}", flush=True)
    return results


def run_sample(tepui: Path, tier: str) -> list[bool]:
    return run_list(f"TEPUI_TIER={tier}", SAMPLE, [str(tepui), "run"], {"TEPUI_TIER": tier})


def run_simulator_sample(tepui: Path, chip: str) -> list[bool]:
    """The last result is that the simulator reported no fault, which a test that passes may still cause."""
    with tempfile.NamedTemporaryFile("r") as log:
        results = run_list(f"--sim {chip}", SIMULATOR_SAMPLE, [str(tepui), "run", "--sim", chip],
                           {"TEPUI_SIM_LOG": log.name})
        faults = log.read()
    print(faults, end="", flush=True)
    return [*results, not faults]
