"""The peak memory of a program, with the processes that it leaves for init to adopt, as tepui does its compiler."""
import ctypes
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from drivers import Driver

PR_SET_CHILD_SUBREAPER = 36


def children() -> set[int]:
    return {int(word) for word in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()}


def peak_megabytes(driver: Driver, command: list[str], linger: float = 0) -> float:
    """The sum of each process's own peak of resident memory. The program's input ends after `linger` seconds."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    others = children()
    peaks: dict[int, int] = {}
    with subprocess.Popen(command, env=driver.environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as program:
        end = time.monotonic() + linger
        while program.poll() is None:
            for child in children() - others:
                if peak := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{child}/status").read_text()):
                    peaks[child] = int(peak[1])
            if program.stdin and time.monotonic() > end:
                program.stdin.close()
            time.sleep(0.02)
    if program.returncode != 0:
        sys.exit(f"{command[0]} failed on {driver.name}")
    return sum(peaks.values()) / 1024
