"""What bench/race runs, in groups."""
import argparse
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

import memory
import pictures
import traces
from drivers import ROOT, Driver

Figures = dict[str, float]  # by row


class Job(NamedTuple):
    measure: Callable[[Driver], Figures]  # less is better
    compare: Callable[[], Figures] = dict  # how well the drivers' pictures agree
    warm_up: Callable[[Driver], object] | None = None  # fills the shader cache


class Application(NamedTuple):
    command: str
    seconds: float  # to record
    frames: int  # to keep


SDL = "env SDL_VIDEODRIVER=offscreen SDL_AUDIODRIVER=dummy"
APPLICATIONS = {
    "openarena": Application(
        f"{SDL} /usr/games/openarena +set r_fullscreen 0 +set r_mode -1 +set r_customwidth 1280 +set r_customheight 720"
        " +set com_hunkMegs 256 +set s_initsound 0 +set net_enabled 0"
        " +set timedemo 1 +demo demo088-test1", 12, 120),
    "neverball": Application(f"{SDL} /usr/games/neverball --replay /usr/share/games/neverball/gui/demo1.nbr", 6, 150),
    # Under apitrace, libepoxy aborts on desktop GL.
    "gtk4-demo": Application("env GDK_BACKEND=wayland GDK_DEBUG=gl-gles GSK_RENDERER=gl gtk4-demo --run=iconscroll",
                             6, 150),
    "Qt Quick": Application("env QT_QPA_PLATFORM=wayland qml cards.qml", 6, 150),
    "mpv": Application("mpv --no-config --vo=gpu --gpu-sw --gpu-context=wayland --geometry=1280x720 --untimed"
                       " av://lavfi:testsrc2=size=960x540", 6, 150),
    "kitty": Application("kitty --config NONE -o linux_display_server=wayland -o remember_window_size=no"
                         " -o initial_window_width=1280 -o initial_window_height=720 sh listing.sh", 6, 150),
}

# Without its shortcuts in filtering, and without F16C, by which it computes mediump in 16 bits.
EXACT_LLVMPIPE = {"GALLIVM_PERF": "no_quad_lod,no_aos_sampling", "GALLIUM_OVERRIDE_CPU_CAPS": "sse4.1"}

FULL_HD = 1920 * 1080
# The arguments of programs/scenes.cpp.
SCENES = {
    "a million small triangles": ("triangles", 1_000_000),
    "50,000 draws, with state changes": ("draws", 50_000),
    "4× multisampling": ("multisample", 20_000),
    "compute reduction": ("compute", 1 << 22),
    "texture upload": ("upload", FULL_HD),
    "glReadPixels": ("read", FULL_HD),
    "bound by shading": ("shading", FULL_HD),
}


def output_of(driver: Driver, command: list[str]) -> str:
    done = subprocess.run(command, env=driver.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0 or not re.search(rf"^( +GL_RENDERER: +)?{driver.name}", done.stdout, re.MULTILINE):
        sys.exit(f"{done.stdout}\n{command[0]} did not run on {driver.name}")
    return done.stdout


def judge(pair: tuple[Path, Path]) -> float:
    """Two blank pictures prove nothing."""
    return 0 if pictures.is_blank(pair[0]) else pictures.agreement(*pair)


def one_row(row: str, measure: Callable[[Driver], float], compare: Callable[[], float] | None = None) -> Job:
    return Job(lambda driver: {row: measure(driver)}, lambda: {row: compare()} if compare else {})


class Work:
    def __init__(self, options: argparse.Namespace, drivers: list[Driver], scratch: Path) -> None:
        self.options, self.drivers, self.scratch = options, drivers, scratch
        self.scenes_program = str(options.build.resolve() / "bench/scenes")
        self.recordings: Path = options.build.resolve() / "bench/traces"
        self.recordings.mkdir(parents=True, exist_ok=True)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def wanted(self, row: str) -> bool:
        return self.options.rows in row

    def glmark2_command(self, program: str, on_screen: bool, length: str) -> list[str]:
        place = ["--size", "800x600"] if on_screen else ["--off-screen", "--size", self.options.size]
        scenes = [word for scene in [f":{length}", *self.options.scenes] for word in ("-b", scene)]
        return [program, *place, *([] if on_screen else ["--frame-end", "finish"]), *scenes]

    def glmark2(self, program: str, on_screen: bool) -> Iterator[Job]:
        rows: list[str] = []

        def measure(driver: Driver) -> Figures:
            text = output_of(driver, self.glmark2_command(program, on_screen, f"duration={self.options.seconds}"))
            scenes = re.findall(r"^(\[.*): FPS: \d+ FrameTime: ([\d.]+) ms", text, re.MULTILINE)
            if len(scenes) != len(re.findall(r"^\[", text, re.MULTILINE)):
                sys.exit(f"{text}\nglmark2 did not run every scene on {driver.name}")
            rows[:] = (re.sub(r":?duration=[\d.]+", "", scene).strip() for scene, _ in scenes)
            return {row: float(scene[1]) for row, scene in zip(rows, scenes)}

        # Its frames depend on the clock, so both replay one frame of each scene.
        def compare() -> Figures:
            folder = self.new_folder()
            trace = folder / "trace"
            traces.record(self.drivers[0], self.glmark2_command(program, True, "duration=0.03"), 60, trace)
            exact = [driver.having(**EXACT_LLVMPIPE) for driver in self.drivers]
            frames = traces.snapshots(exact, trace, traces.last_frames(trace), folder)
            return dict(zip(rows, map(judge, frames), strict=True))

        yield Job(measure, dict if self.options.quick else compare,
                  lambda driver: output_of(driver, self.glmark2_command(program, on_screen, "nframes=2")))

    def replays(self) -> Iterator[Job]:
        for name, application in APPLICATIONS.items():
            if not self.wanted(name):
                continue
            trace = self.recordings / f"{name}.trace"
            if not trace.exists():
                home = self.drivers[0].having(HOME=str(self.new_folder()))
                command = ["env", "-C", str(ROOT / "bench/programs"), *application.command.split()]
                traces.record(home, command, application.seconds, trace, application.frames)
            job = one_row(name, partial(traces.frame_time, trace=trace),
                          None if self.options.quick else partial(self.compare_replays, trace))
            yield job._replace(warm_up=partial(traces.retrace, trace=trace))

    def compare_replays(self, trace: Path) -> float:
        frames = traces.snapshots(self.drivers, trace, traces.spaced_frames(trace, 2), self.new_folder())
        return min(map(judge, frames))

    def run_scene(self, driver: Driver, name: str, amount: int, *picture: str) -> float:
        command = [self.scenes_program, name, str(amount), str(self.options.seconds), *picture]
        return float(output_of(driver, command).splitlines()[-1])

    def scene(self, row: str, name: str, amount: int, cold: bool = False) -> Job:
        folder = self.new_folder()

        def measure(driver: Driver) -> float:
            driver = driver.with_cache(self.new_folder()) if cold else driver
            start = 1000 * time.monotonic() if name == "triangle" else 0
            return self.run_scene(driver, name, amount, str(folder / driver.name)) - start

        return one_row(row, measure, lambda: judge((folder / "tepui", folder / "llvmpipe")))

    def scenes(self) -> Iterator[Job]:
        return (self.scene(row, *scene) for row, scene in SCENES.items() if self.wanted(row))

    def latency(self) -> Iterator[Job]:
        yield self.scene("first pixel, cold cache", "triangle", 16, cold=True)
        warm = self.scene("first pixel, warm cache", "triangle", 16)
        yield warm._replace(warm_up=warm.measure)
        yield self.scene("longest frame with 200 new programs", "programs", 200, cold=True)

    def memory(self) -> Iterator[Job]:
        def cold(command: list[str]) -> Callable[[Driver], float]:
            return lambda driver: memory.peak_megabytes(driver.with_cache(self.new_folder()), command, linger=0.5)

        yield one_row("one triangle", cold([self.scenes_program, "triangle", "16", "1"]))
        yield one_row("glmark2", cold(self.glmark2_command("glmark2-es2-wayland", False, "duration=0.2")))

    def scaling(self) -> Iterator[Job]:
        def speed_up(driver: Driver) -> float:
            one, two = (self.run_scene(driver.with_threads(count), *SCENES["bound by shading"]) for count in (1, 2))
            return one / two

        def growth(driver: Driver, name: str, amount: int) -> float:
            return self.run_scene(driver, name, 10 * amount) / self.run_scene(driver, name, amount)

        yield one_row("speed of two threads against one", speed_up)
        for what, name, amount in [("triangles", "triangles", 200_000), ("draws", "draws", 5_000),
                                   ("pixels", "shading", FULL_HD // 4)]:
            yield one_row(f"time of ten times the {what}", partial(growth, name=name, amount=amount))


class Group(NamedTuple):
    title: str
    unit: str  # empty where each driver's figure is a ratio already
    jobs: Callable[[Work], Iterator[Job]]
    has_mean: bool = False


GROUPS = {
    "es": Group("glmark2 ES, off screen", "ms", lambda work: work.glmark2("glmark2-es2-wayland", False), True),
    "gl": Group("glmark2 desktop, off screen", "ms", lambda work: work.glmark2("glmark2-wayland", False), True),
    "es-window": Group("glmark2 ES, in a window", "ms", lambda work: work.glmark2("glmark2-es2-wayland", True), True),
    "gl-window": Group("glmark2 desktop, in a window", "ms", lambda work: work.glmark2("glmark2-wayland", True), True),
    "replays": Group("application replays", "ms", Work.replays, True),
    "scenes": Group("scenes", "ms", Work.scenes),
    "latency": Group("latency", "ms", Work.latency),
    "memory": Group("peak memory", "MB", Work.memory),
    "scaling": Group("scaling", "", Work.scaling),
}
