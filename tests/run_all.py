"""Runs every check on the finished build in build/, and ends with the count of them all."""
import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from piglit import runner

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def lint() -> list[bool]:
    return [subprocess.run([ROOT / "scripts/lint"]).returncode == 0]


def suites(build: Path = BUILD, slowdown: int = 1) -> list[bool]:
    """One result for each GoogleTest case, and one for each other test that Meson knows."""
    log = build / "meson-logs/testlog.json"
    log.unlink(missing_ok=True)
    subprocess.run(["meson", "test", "-C", build, "--no-rebuild", "--print-errorlogs", f"-t{slowdown}"])
    results = []
    for suite in map(json.loads, log.read_text().splitlines()):
        lines = suite["stdout"].splitlines()
        cases = [True for line in lines if line.startswith("[       OK ]")]
        cases += [False for line in lines if line.startswith("[  FAILED  ]") and line.endswith(" ms)")]
        passed = suite["result"] == "OK"
        # A suite that crashes has no failed case to show for it.
        results += cases if cases and all(cases) == passed else [*cases, passed]
    return results


def piglit() -> list[bool]:
    return [passed for tier in runner.TIERS for passed in runner.run_sample(BUILD / "tools/tepui", tier)]


def simulated_piglit() -> list[bool]:
    return [passed for chip in runner.CHIPS for passed in runner.run_simulator_sample(BUILD / "tools/tepui", chip)]


def report(checks: Mapping[str, Callable[[], list[bool]]]) -> int:
    results = []
    for name, check in checks.items():
        print(f"== {name}", flush=True)
        results += check()
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(report({"lint": lint, "suites": suites, "piglit": piglit, "simulated piglit": simulated_piglit}))
