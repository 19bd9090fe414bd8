"""The tepui command and the vendor library, as users and packagers meet them. The argument is the build folder."""
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
LIBRARY = BUILD / "src/target/libEGL_tepui.so.0"


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def tepui(*arguments):
    return run(BUILD / "tools/tepui", *arguments)


def complete(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tepui "$1"; echo "${COMPREPLY[@]}"'
    return run("bash", "-c", script, ROOT / "tools/completion.bash", BUILD / "tools/tepui", *words).stdout.split()


class Command(unittest.TestCase):
    def test_exit_statuses(self):
        for arguments, status in [(["--help"], 0), (["run", "--help"], 0), ([], 2), (["frobnicate"], 2), (["run"], 2),
                                  (["run", "--bad", "true"], 2), (["run", "--driver", "voodoo", "true"], 2),
                                  (["run", "--", "sh", "-c", "exit 42"], 42), (["run", str(ROOT / "LICENSE")], 126),
                                  (["run", "--", "no-such-program"], 127),
                                  (["run", "--sim", "renoir", "--driver", "cpu", "--system-driver", "true"], 2)]:
            self.assertEqual(tepui(*arguments).returncode, status, arguments)

    def test_compile_gives_the_lines_of_the_file(self):
        text = "\ufeff[require]\r\nGLSL >= 1.30\r\n[fragment shader]\r\nvoid main() { gl_FragDepth = VALUE; }"
        with tempfile.TemporaryDirectory() as folder:
            good, bad = Path(folder, "good.SHADER_TEST"), Path(folder, "bad.shader_test")
            good.write_bytes(text.replace("VALUE", "float(3u) / 4").encode())
            bad.write_bytes(text.encode())
            done = tepui("compile", good, "--emit", "ir")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("0.75", done.stdout)
            done = tepui("compile", bad, good, Path(folder, "missing.vert"))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"(?s)bad\.shader_test:4:30: error.*missing\.vert: error: No such file")

    def test_run_passes_arguments_untouched(self):
        arguments = ["--help", "--driver", "a b", "", "[1,2]", "--", "info", "++", "$HOME"]
        for separator in [], ["--"]:
            printed = tepui("run", *separator, "printf", r"%s\n", *arguments).stdout
            self.assertEqual(printed.splitlines(), arguments)

    def test_run_selects_the_library_and_the_driver(self):
        printed = tepui("run", "--driver", "cpu", "--", "printenv", "__EGL_VENDOR_LIBRARY_FILENAMES", "TEPUI_DRIVER")
        vendor_file, driver = printed.stdout.splitlines()
        self.assertTrue(LIBRARY.samefile(json.loads(Path(vendor_file).read_text())["ICD"]["library_path"]))
        self.assertEqual(driver, "cpu")

    def test_a_profile_shares_the_time_among_stages_and_kernels(self):
        printed = run(BUILD / "tools/tepui", "run", "--", BUILD / "tests/api/api_test",
                      "--gtest_filter=Shortcuts.Meshes*", TEPUI_DEBUG="profile").stderr
        last = printed[printed.rindex("profile: "):]
        shares = {name: float(share) for share, name in re.findall(r" ms +([\d.]+)%  (.*)", last)}
        self.assertAlmostEqual(sum(shares.values()), 100, delta=1)
        self.assertIn("rasterising", shares)
        self.assertRegex(last, r"fragment kernel \d+ of program-[0-9a-f]{12}")

    def test_hashes_tell_pictures_apart_and_are_the_same_in_both_tiers(self):
        def hashes(tier):
            printed = run(BUILD / "tools/tepui", "run", "--", BUILD / "tests/api/api_test",
                          "--gtest_filter=Shortcuts.*", TEPUI_DEBUG="pixels", TEPUI_TIER=tier).stderr
            return re.findall(r"read \d+x\d+x1 pixels with the hash (\w{16})", printed)

        interpreted = hashes("interpret")
        self.assertGreater(len(set(interpreted)), 5)
        self.assertEqual(hashes("compile"), interpreted)

    def test_info_names_the_renderer_and_its_versions(self):
        printed = tepui("info").stdout
        self.assertRegex(printed, r"^cpu: tepui cpu")
        self.assertRegex(printed, r"\n  OpenGL ES 3\.\d, GLSL 3\.\d0")
        self.assertIn("    GL_KHR_debug\n", printed)


class Captures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.path = Path(folder.name, "a.capture")
        done = run(BUILD / "tools/tepui", "run", "--sim", "renoir", "--", BUILD / "tests/api/api_test",
                   "--gtest_filter=DesktopShaders.KeepTheSign*", TEPUI_CAPTURE=str(cls.path), TEPUI_CACHE_DIR="off")
        assert done.returncode == 0, done.stdout

    def test_a_draw_has_packets_fields_shaders_and_descriptors(self):
        printed = tepui("decode", self.path, "--draw", "0").stdout
        for part in ["DRAW_INDEX_AUTO index_count=4", "CB_COLOR_INFO[0]: format=d8_8_8_8", "exp mrt0",
                     "BUFFER_DESCRIPTOR in s["]:
            self.assertIn(part, printed)

    def test_two_draws_differ_in_their_registers(self):
        self.assertIn("\nCB_COLOR_BASE[0]\n  - base=", tepui("decode", self.path, self.path, "--draw", "0,1").stdout)
        self.assertNotIn("CB_COLOR", tepui("decode", self.path, self.path, "--draw", "1,1").stdout)

    def test_damage_is_named(self):
        whole = self.path.read_bytes()
        damaged = self.path.with_name("damaged")
        for content in b"", whole[:-9], b"\xff" + whole[1:], whole[:60] + b"\xff" * 8 + whole[68:]:
            damaged.write_bytes(content)
            done = tepui("decode", damaged, "--list")
            self.assertEqual(done.returncode, 1)
            self.assertIn(str(damaged), done.stderr)

    @unittest.skipIf("TEST_SANITIZED" in os.environ, "a sanitizer needs more")
    def test_a_small_file_takes_little_memory(self):
        def record(kind, size, block_type, block):
            frame = struct.pack("<IBI", 0xfd2fb528, 0xa0, size)
            frame += (size << 3 | block_type << 1 | 1).to_bytes(3, "little") + block
            return struct.pack("<II", kind, len(frame)) + frame

        def decode(chip, dwords):
            count = 16384  # chunks of zeros, which make a buffer of 1 GiB
            submission = struct.pack(f"<IIQQIQQ{count}I", 0, 1, 0, dwords, 1, 0, count << 16, *range(count))
            vast = self.path.with_name("vast")
            vast.write_bytes(b"\1\0\0\0tepui-capt\n\0" + record(1, len(chip), 0, chip) +
                             record(2, 1 << 16, 1, b"\0") * count + record(3, len(submission), 0, submission))
            return run("prlimit", f"--data={256 << 20}", BUILD / "tools/tepui", "decode", vast, "--list")

        for chip in b"renoir", b"a630", b"gm107":
            done = decode(chip, 1 << 24)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("over 64 MiB of commands", decode(b"renoir", 1 << 28).stderr)


class Docs(unittest.TestCase):
    maxDiff = None

    def test_the_table_of_features_is_current(self):
        self.assertEqual((ROOT / "docs/features.md").read_text(), run(ROOT / "scripts/features", BUILD).stdout,
                         "run: scripts/features > docs/features.md")

    def test_the_manual_page_has_every_command_and_option(self):
        page = (ROOT / "tools/tepui.1").read_text().replace("\\-", "-")
        commands = complete("")
        self.assertIn("decode", commands)
        for command in commands:
            for word in command, *complete(command, "--"):
                self.assertIn(word, page)

    def test_completion_knows_the_values_of_options(self):
        self.assertEqual(complete("run", "--sim", "ren"), ["renoir"])
        self.assertEqual(complete("run", "--driver", "c"), ["cpu"])
        self.assertEqual(complete("compile", "--emit", ""), ["ir", "asm", "bin"])

    def test_every_variable_is_in_the_manual(self):
        documented = re.findall(r"^\| `(TEPUI_\w+)`", (ROOT / "docs/usage.md").read_text(), re.MULTILINE)
        self.assertEqual(documented, re.findall(r"^  (TEPUI_\w+)", tepui("--help").stdout, re.MULTILINE))


class Library(unittest.TestCase):
    def test_exports_only_what_its_loaders_look_for(self):
        symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY).stdout.split()
        self.assertEqual(set(symbols) - {"tepui_register_glx_vendor", "tepui_register_gbm_backend"}, {"__egl_Main"})

    def test_stays_loaded_and_brings_no_llvm(self):
        dynamic = run("readelf", "--dynamic", LIBRARY).stdout
        self.assertIn("NODELETE", dynamic)
        self.assertNotIn("LLVM", dynamic)
        self.assertNotIn("libdrm", dynamic)

    def test_has_no_global_constructors_or_destructors(self):
        symbols = run("nm", LIBRARY).stdout
        self.assertIn("__egl_Main", symbols)
        self.assertEqual(re.findall(r"_GLOBAL__sub_I\S*|__cxa_atexit", symbols), [])

    def test_installs_with_a_vendor_file_that_sorts_after_mesas(self):
        with tempfile.TemporaryDirectory() as stage:
            done = run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage)
            self.assertEqual(done.returncode, 0, done.stdout)
            [vendor_file] = Path(stage).rglob("glvnd/egl_vendor.d/*.json")
            self.assertGreater(vendor_file.name, "50_mesa.json")
            self.assertTrue(Path(stage + json.loads(vendor_file.read_text())["ICD"]["library_path"]).exists())
            self.assertEqual(len(list(Path(stage).rglob("bin/tepui"))), 1)


if __name__ == "__main__":
    unittest.main()
