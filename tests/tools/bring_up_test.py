"""selftest, captures, replay and shader work, through the tepui command. The argument is the build folder."""
import gzip
import json
import os
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import unittest
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEPUI = Path(sys.argv.pop(1)).resolve() / "tools/tepui"
CHIPS = ["renoir", "a630", "gm107"]
TARGETS = [["--driver", "cpu"], *(["--sim", chip] for chip in CHIPS)]
DOUBLING = ["--groups", "2", "--buffer", "1.0,2.5,-3.0,7.0*5", "--buffer", "0*8", "--as", "float"]

limits_memory = unittest.skipIf({"TEST_EMULATED", "TEST_SANITIZED"} & set(os.environ), "its host needs more")


def tepui(*arguments, prefix=(), **environment):
    return subprocess.run([*prefix, TEPUI, *arguments], capture_output=True, text=True,
                          env=os.environ | {"TEPUI_CACHE_DIR": "off", "TEPUI_HANG_DIR": "off"} | environment)


def read_png(data):
    """Rows of RGBA pixels, the top one first."""
    width, height = struct.unpack_from(">II", data, 16)
    packed, at = b"", 8
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] * (kind == b"IDAT")
        at += size + 12
    raw, rows = zlib.decompress(packed), [bytes(4 * width + 4)]
    for start in range(0, len(raw), 4 * width + 1):
        row = bytearray(4)
        for i, value in enumerate(raw[start + 1:start + 1 + 4 * width]):
            left, above, corner = row[i], rows[-1][i + 4], rows[-1][i]
            paeth = min(left, above, corner, key=lambda each: abs(left + above - corner - each))
            row.append((value + [0, left, above, (left + above) // 2, paeth][raw[start]]) % 256)
        rows.append(row)
    assert len(rows) == height + 1
    return [[tuple(row[i:i + 4]) for i in range(4, len(row), 4)] for row in rows[1:]]


def last_buffer(done):
    assert done.returncode == 0, done.stderr
    return [float(word) for word in done.stdout.split(":")[-1].split()]


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def capture(self, chip, *options, **environment):
        path = self.folder / f"{chip}.capture"
        tepui("selftest", "--sim", chip, *options, TEPUI_CAPTURE=str(path), **environment)
        return path


class Selftest(InFolder):
    def test_every_rung_passes(self):
        for target in TARGETS:
            done = tepui("selftest", *target, "--json", "--timeout", "120")
            statuses = [rung["status"] for rung in json.loads(done.stdout)["rungs"]]
            self.assertEqual(statuses, ["skipped" if "cpu" in target else "passed"] * 5 + ["passed"] * 9, done.stdout)
            self.assertEqual(done.returncode, 0)

    def test_a_fault_stops_it_at_its_rung(self):
        for chip in CHIPS:
            for fault, rung, cause in [("permission", "open", "permissions"), ("old-kernel", "open", "kernel version"),
                                       ("unknown-chip", "identify", "unknown chip"),
                                       ("firmware", "fence" if chip == "gm107" else "identify", "firmware"),
                                       ("fence", "fence", "fence never signals"), ("page-fault", "write", "page fault"),
                                       ("tiling", "tiling", "wrong tiling")]:
                with self.subTest(chip=chip, fault=fault):
                    done = tepui("selftest", "--sim", chip, "--inject", fault, "--json", "--timeout",
                                 "4" if fault == "fence" else "120")
                    result = json.loads(done.stdout)
                    self.assertEqual((done.returncode, result["stopped_at"]), (1, rung))
                    self.assertEqual([each["cause"] for each in result["rungs"] if "cause" in each], [cause])

    def test_a_rung_that_never_ends_is_killed(self):
        done = tepui("selftest", "--sim", "a630", "--inject", "fence", "--only", "clear", "--timeout", "1")
        self.assertRegex(done.stdout, r"(?s)FAILED.*within 1000 ms.*killed.*stopped at clear")

    def test_the_report_has_pictures_and_a_capture(self):
        path = self.folder / "report.tar.gz"
        tepui("selftest", "--sim", "gm107", "--inject", "tiling", "--only", "tiling", "--report", path)
        with tarfile.open(path) as archive:
            files = {Path(each.name).name: archive.extractfile(each).read() for each in archive if each.isfile()}
        self.assertEqual(set(files), {"report.txt", "report.json", "expected.png", "actual.png", "difference.png",
                                      "failed.capture"})
        self.assertIn(b"likely cause: wrong tiling", files["report.txt"])
        expected, actual, difference = (read_png(files[f"{name}.png"])[-1]
                                        for name in ("expected", "actual", "difference"))
        self.assertEqual(expected[300], (44, 0, 64, 255))
        self.assertEqual([a != b for a, b in zip(expected, actual)], [red == 255 for red, *_ in difference])
        self.assertNotEqual(expected, actual)

    @unittest.skipIf("TEST_EMULATED" in os.environ, "the emulator's own loader complains of the preloaded simulator")
    def test_it_needs_no_signal_from_its_parent(self):
        done = tepui("selftest", "--sim", "a630", "--only", "open", "--report", self.folder / "a b:c.tar.gz",
                     prefix=["env", "--ignore-signal=CHLD"], TAR_OPTIONS="--no-such-option")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_missing_library_is_not_taken_for_firmware(self):
        (self.folder / "libdrm_amdgpu.so.1").touch()
        done = tepui("selftest", "--sim", "renoir", LD_LIBRARY_PATH=str(self.folder))
        self.assertRegex(done.stdout, r"(?s)libdrm_amdgpu.*likely cause: installation.*stopped at identify")

    def test_nothing_passes_by_being_skipped(self):
        self.assertEqual(tepui("selftest", "--driver", "cpu", "--only", "open").returncode, 2)

    def test_a_driver_without_its_gpu_fails(self):
        done = tepui("run", "--sim", "a630", "--", TEPUI, "selftest", "--driver", "nouveau")
        self.assertRegex(done.stdout, r"(?s)likely cause: no device.*stopped at open")
        self.assertEqual(tepui("selftest", "--driver", "voodoo").returncode, 2)


class Replay(InFolder):
    def pictures(self, capture, *options):
        done = tepui("replay", capture, "--output", self.folder / "frames", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [read_png(Path(path).read_bytes()) for path in re.findall(r"^(.*): 16 by 16 .* [1-9]\d* pixels changed",
                                                                         done.stdout, re.MULTILINE)]

    def test_the_pixels_are_those_that_were_rendered(self):
        texture = [[(x // 4 * 80, y // 4 * 80, (x // 4 + y // 4) % 2 * 255, 255) for x in range(16)] for y in range(16)]
        for chip, debug in [*((chip, "") for chip in CHIPS), ("a630", "tiled")]:
            with self.subTest(chip=chip, debug=debug):
                capture = self.capture(chip, "--only", "texture", TEPUI_DEBUG=debug)
                self.assertIn(texture[::-1], self.pictures(capture))
                self.assertIn(texture, self.pictures(capture, "--top-first"))

    def test_a_device_is_whatever_has_the_node(self):
        capture = self.capture("a630", "--only", "triangle")
        done = tepui("run", "--sim", "a630", "--", TEPUI, "replay", capture, "--device", "--output", self.folder)
        self.assertIn("16 by 16", done.stdout)

    def test_it_does_not_record_over_its_capture(self):
        capture = self.capture("a630", "--only", "triangle")
        whole = capture.read_bytes()
        self.assertIn("16 by 16", tepui("replay", capture, "-o", self.folder, TEPUI_CAPTURE=str(capture)).stdout)
        self.assertEqual(capture.read_bytes(), whole)

    def test_a_fault_ends_it(self):
        for chip in CHIPS:
            done = tepui("replay", self.capture(chip, "--only", "write"), "--output", self.folder,
                         TEPUI_SIM_FAULT="page-fault")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"submission \d: the GPU was reset")

    def test_the_driver_records_what_the_gpu_never_ran(self):
        for chip in CHIPS:
            capture = self.capture(chip, "--inject", "fence", "--only", "write", "--timeout", "2")
            self.assertIn("0x7e901c0d", tepui("decode", capture).stdout)

    def test_captures_of_version_1_open(self):
        for chip, packet in zip(CHIPS, ["DRAW_INDEX_AUTO index_count=4", "count=4", "vertices=4"]):
            done = tepui("decode", HERE / f"stored/{chip}-1.capture", "--list")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn(packet, done.stdout)
        self.assertIn("pixels changed", tepui("replay", HERE / "stored/a630-1.capture", "-o", self.folder).stdout)

    def test_a_capture_may_be_packed_or_piped(self):
        path = self.capture("renoir", "--only", "triangle")
        whole = tepui("decode", path).stdout
        self.assertIn("exp mrt0", whole)
        self.assertEqual(tepui("decode", "/dev/stdin", prefix=["sh", "-c", 'cat "$0" | "$@"', path]).stdout, whole)
        path.write_bytes(gzip.compress(path.read_bytes()))
        self.assertEqual(tepui("decode", path).stdout, whole)


def section(kind, payload):
    return struct.pack("<II", kind, len(payload)) + payload


def record(kind, payload):
    """In a Zstandard frame of one block, which is not compressed."""
    return section(kind, struct.pack("<IBI", 0xfd2fb528, 0xa0, len(payload)) +
                   (len(payload) << 3 | 1).to_bytes(3, "little") + payload)


class DamagedCaptures(InFolder):
    def decode(self, *records, **more):
        (self.folder / "a.capture").write_bytes(b"\2\0\0\0tepui-capt\n\0" + b"".join(records))
        return tepui("decode", self.folder / "a.capture", "--list", **more)

    @staticmethod
    def submission(size, engine=0, times=1):
        """Of chunk 0, which lies at 0x1000."""
        return record(3, struct.pack("<II", engine, times) + struct.pack("<QQ", 0x1000, size // 4) * times +
                      struct.pack("<IQQII", 1, 0x1000, size, 0, 0))

    def test_a_chips_name_is_text(self):
        self.assertIn("at byte 16: the chip's name is not text", self.decode(record(1, b"amdgpu \x1b[2J")).stderr)

    def test_a_ring_of_buffers_is_refused(self):
        start = record(1, b"amdgpu renoir") + record(2, struct.pack("<4I", 0xc0023f00, 0x1000, 0, 4 | 1 << 20))
        done = self.decode(start, self.submission(16))
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"at byte {16 + len(start)}: a submission's calls add up to over 1024 buffers", done.stderr)

    @limits_memory
    def test_channels_do_not_keep_their_uploads(self):
        upload = struct.pack("<I", 3 << 29 | 4095 << 16 | 0x8e4) + bytes(4 * 4095)  # LOAD_CONSTANT_BUFFER
        done = self.decode(record(1, b"nouveau gm107"), record(2, upload),
                           *(self.submission(len(upload), engine, 8) for engine in range(32)),
                           prefix=["prlimit", f"--data={32 << 20}"])
        self.assertEqual((done.returncode, done.stderr), (0, ""))


class FreedrenoCaptures(InFolder):
    # RB_MRT_BASE[0] = 0x1234000, and a draw of 3 vertices.
    COMMANDS = struct.pack("<7I", 0x40882502, 0x1234000, 0, 0x70388003, 0x84, 1, 3)
    HEAD = b"\xff" * 8 + section(13, struct.pack("<I", 640)) + section(2, b"program/1: fence=1\0")
    # The commands are dumped on their own, within a buffer that is not.
    SUBMISSION = (section(3, struct.pack("<III", 0x1000, 0x4000, 1)) + section(3, struct.pack("<III", 0x2000, 28, 1)) +
                  section(12, COMMANDS) + section(6, struct.pack("<III", 0x2000, 7, 1)))

    def decode(self, content, *options, **more):
        (self.folder / "a.rd").write_bytes(content)
        return tepui("decode", self.folder / "a.rd", *options, **more)

    def test_they_are_read_packed_or_not(self):
        for pack in bytes, gzip.compress:
            done = self.decode(pack(self.HEAD + 2 * self.SUBMISSION), "--draw", "1", "--raw")
            self.assertRegex(done.stdout, r"(?s)submission 1 to a640.*draw 1: CP_DRAW_INDX_OFFSET .* count=3")
            self.assertIn("0x8825 0x01234000 RB_MRT_BASE[0]", done.stdout)

    def test_a_cut_one_is_read_up_to_the_cut(self):
        first = self.HEAD + self.SUBMISSION
        for kept in 3, 8, 20, 50, len(self.SUBMISSION) - 1:
            done = self.decode(first + self.SUBMISSION[:kept], "--list")
            self.assertEqual((done.returncode, done.stdout.count("draw ")), (1, 1), kept)
            self.assertRegex(done.stderr, r"at byte \d+: the file is cut short")
        self.assertIn("cut short", self.decode(gzip.compress(first)[:-6]).stderr)

    def test_damage_is_named_with_its_offset(self):
        for damage, cause in [(section(99, b""), "a section has unknown type 99"),
                              (struct.pack("<II", 12, 1 << 31), "a section is over 1 GiB"),
                              (section(12, b"1234"), "a buffer has contents and no address"),
                              (section(6, struct.pack("<II", 0, 1 << 30)), "a submission has over 64 MiB of commands")]:
            self.assertIn(f"at byte {len(self.HEAD)}: {cause}", self.decode(self.HEAD + damage).stderr)
        self.assertIn('"a530"', self.decode(section(14, struct.pack("<Q", 0x05030002))).stderr)

    def test_calls_that_multiply_are_refused(self):
        def calls(count, address, dwords):
            return struct.pack("<4I", 0x70bf8003, address, 0, dwords) * count

        def groups(count, address, dwords):
            return struct.pack("<4I", 0x70438003, dwords | 1 << 19 | 7 << 20, address, 0) * count

        registers = self.COMMANDS[:12] * 1000
        for content, dwords in [(calls(1000, 0, 4000), 4000), (calls(200, 0, 800), 800),
                                (calls(500, 8000, 2000) + groups(500, 16000, 3000) + registers, 2000)]:
            start = (self.HEAD + self.SUBMISSION + section(3, struct.pack("<III", 0, len(content), 0)) +
                     section(12, content))
            done = self.decode(start + section(6, struct.pack("<III", 0, dwords, 0)) + self.SUBMISSION, "--list")
            self.assertEqual((done.returncode, done.stdout.count("draw ")), (1, 1))
            self.assertIn(f"at byte {len(start)}: a submission's calls add up to over 1 GiB", done.stderr)

    @limits_memory
    def test_a_vast_buffer_takes_little_memory(self):
        size = 256 << 20
        start = self.HEAD + section(3, struct.pack("<III", 0, size, 2)) + struct.pack("<II", 12, size)
        content = gzip.compress(start) + gzip.compress(bytes(size // 256)) * 256 + gzip.compress(self.SUBMISSION)
        done = self.decode(content, "--list", prefix=["prlimit", f"--data={size // 4}"])
        self.assertIn("draw 0", done.stdout, done.stderr)


class Shaders(InFolder):
    def double(self, target, *options, **environment):
        return tepui("dispatch", HERE / "kernels/double.comp", *target, *DOUBLING, *options, **environment)

    def test_a_kernel_in_glsl_or_assembly_runs(self):
        doubled = [2, 5, -6] + [14] * 5
        for target in TARGETS:
            self.assertEqual(last_buffer(self.double(target)), doubled)
        for chip in CHIPS:
            done = tepui("dispatch", HERE / f"kernels/{chip}.asm", "--sim", chip, "--local", "4", *DOUBLING)
            self.assertEqual(last_buffer(done), doubled)

    def test_a_wrong_kernel_is_named(self):
        for name, text, message in [("a.asm", "end\nfrob r0.x", "a.asm:2: error"), ("b.asm", "", "no instruction"),
                                    ("c.comp", "#version 310 es\nvoid main() { x; }", "c.comp:2:15: error")]:
            (self.folder / name).write_text(text)
            done = tepui("dispatch", self.folder / name, "--sim", "a630")
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)
        for buffer in "", "1,,2", "1*x", "4294967296", "0*4000000000":
            self.assertEqual(self.double([], "--buffer", buffer).returncode, 2, buffer)

    def edit(self, target, pattern, old, new):
        folder = tempfile.mkdtemp(dir=self.folder)
        self.double(target, TEPUI_SHADER_DUMP=folder)
        [path] = Path(folder).glob(pattern)
        self.assertIn(old, path.read_text())
        path.write_bytes(("\ufeff" + path.read_text().replace(old, new).replace("\n", "\r\n")).encode())
        return self.double(target, TEPUI_SHADER_DUMP=folder, TEPUI_SHADER_REPLACE=folder)

    def test_edited_glsl_replaces_the_programs(self):
        self.assertEqual(last_buffer(self.edit(TARGETS[0], "*.comp", "2.0 *", "3.0 *"))[1], 7.5)

    def test_edited_assembly_replaces_the_compilers(self):
        for target, old, new in zip(TARGETS[1:], ["2.0,", "(2.0)", ", 2 "], ["4.0,", "(4.0)", ", 4 "]):
            self.assertEqual(last_buffer(self.edit(target, "program-*.compute-*.asm", old, new))[1], 10)
        done = self.edit(TARGETS[1], "*.asm", "s_endpgm", "s_frob")
        self.assertRegex(done.stderr, r"\.asm:\d+: .*the compiler's code stays")
        self.assertEqual(last_buffer(done)[1], 5)

    def test_a_file_that_cannot_grow_does_not_end_the_program(self):
        done = self.double(TARGETS[0], prefix=["prlimit", "--fsize=100"], TEPUI_SHADER_DUMP=str(self.folder))
        self.assertEqual(last_buffer(done)[1], 5)
        self.assertIn(".comp: File too large", done.stderr)
        self.assertEqual([*self.folder.glob("*.comp")], [])

    def test_a_pipe_without_a_reader_does_not_end_the_program(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        done = self.double(TARGETS[2], TEPUI_CAPTURE=f"/proc/{os.getpid()}/fd/{writing}")
        self.assertEqual(last_buffer(done)[1], 5)
        self.assertIn("Broken pipe", done.stderr)

    def test_one_invocation_is_traced(self):
        for target in TARGETS:
            trace = self.double(target, "--trace", "invocation:1").stderr
            self.assertEqual(trace.count("invocation 1,0,0:"), 1, target)
            self.assertRegex(trace, r"(?is)\(2\.5\).*mul.*=0x40a00000 \(5\)")
        self.assertEqual(self.double([], "--trace", "pixel:1").returncode, 2)

    def test_a_trace_follows_loops_and_barriers(self):
        path = self.folder / "loop.comp"
        path.write_text("""#version 310 es
            layout(local_size_x = 32) in;
            layout(std430, binding = 0) buffer Data { uint words[]; };
            shared uint seen[32];
            void main() {
                uint i = gl_LocalInvocationID.x, product = 1u;
                seen[i] = i;
                barrier();
                for (uint k = seen[31u - i]; k > 0u; --k) product *= 7u;
                words[i] = product;
            }""")
        for target, tier in [*((target, "interpret") for target in TARGETS), (TARGETS[0], "compile")]:
            done = tepui("dispatch", path, *target, "--buffer", "0*32", "--as", "uint", "--trace", "invocation:28",
                         TEPUI_TIER=tier)
            self.assertEqual(last_buffer(done)[4:], [343, 49, 7, 1])
            self.assertRegex(done.stderr, r"(?s)\(49\).*\(343\)")
            self.assertNotIn("(2401)", done.stderr)

    def test_one_pixel_is_traced(self):
        for target in TARGETS:
            done = tepui("selftest", *target, "--only", "triangle", "--json", TEPUI_TRACE="pixel:3,4")
            trace = json.loads(done.stdout)["rungs"][0]["log"]
            self.assertRegex(trace, r"(?s)pixel 3,4:.*\(3\.5\)")
            self.assertIn("(4.5)", trace)


if __name__ == "__main__":
    unittest.main()
