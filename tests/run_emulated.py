"""Checks the finished build in build-aarch64/, under scripts/emulate, and ends with the count of its results."""
import argparse
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from piglit import runner
from run_all import BUILD, ROOT, report, suites

CROSS_BUILD = ROOT / "build-aarch64"
CROSS_PIGLIT = CROSS_BUILD / "sysroot/usr/lib/aarch64-linux-gnu/piglit"
SLOWDOWN = 10


@cache  # both tiers are held to one run on this machine
def pictures(build: Path, piglit: Path, options: tuple[str, ...], command: str, tier: str) -> list[str] | None:
    """The hashes of all that a test reads back, if it passes."""
    variables = {"TEPUI_TIER": tier, "TEPUI_CACHE_DIR": "off", "TEPUI_DEBUG": "pixels"}
    output = runner.run_test([str(build / "tools/tepui"), "run", *options], command, variables, piglit)
    return None if output is None else re.findall(r"pixels with the hash (\w+)", output)


def compare(title: str, commands: list[str], options: tuple[str, ...], tier: str) -> list[bool]:
    """Each test must pass, and read the very pixels that it does when it is interpreted on this machine."""
    def run(command: str) -> tuple[bool, int]:
        theirs = pictures(CROSS_BUILD, CROSS_PIGLIT, options, command, tier)
        if theirs is None:
            return False, 0
        same = theirs == pictures(BUILD, runner.PIGLIT, options, command, "interpret")
        if not same:
            print(f"OTHER PIXELS: {command}", flush=True)
        return same, len(theirs)

    with ThreadPoolExecutor(runner.WORKERS) as pool:
        outcomes = list(pool.map(run, commands))
    results = [same for same, _ in outcomes]
    print(f"{title}: {results.count(True)} of {len(results)}, with {sum(n for _, n in outcomes)} pictures", flush=True)
    return results


def piglit(every: int) -> list[bool]:
    results = []
    for tier in runner.TIERS:
        results += compare(f"TEPUI_TIER={tier}", runner.read_list(runner.SAMPLE)[::every], (), tier)
    for chip in runner.CHIPS:
        commands = runner.read_list(runner.SIMULATOR_SAMPLE)[::every]
        results += compare(f"--sim {chip}", commands, ("--sim", chip), "interpret")
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test-aarch64")
    parser.add_argument("--every", type=int, choices=range(1, 101), default=1, metavar="N")
    parser.add_argument("checks", nargs="*", metavar="CHECK")
    arguments = parser.parse_args()
    checks = {"suites": lambda: suites(CROSS_BUILD, SLOWDOWN), "piglit": lambda: piglit(arguments.every)}
    if unknown := set(arguments.checks) - set(checks):
        parser.error(f"there is no check named {', '.join(sorted(unknown))}")
    return report({name: checks[name] for name in arguments.checks or checks})


if __name__ == "__main__":
    sys.exit(main())
