"""`tepui compile --chip`, `asm` and `disasm`. The arguments are the build folder and, in the place of this folder's
shaders, any others that are to be assembled again."""
import csv
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEPUI = Path(sys.argv[1]).resolve() / "tools/tepui"
SAMPLES = [HERE / "pipeline.shader_test", HERE / "memory.comp"]
CORPUS = sys.argv[2:] or SAMPLES
CHIPS = ["renoir", "a630", "gm107"]


def tepui(*arguments, status=0):
    done = subprocess.run([TEPUI, *arguments], capture_output=True)
    assert done.returncode == status, (arguments[:9], done.returncode, done.stderr[-2000:])
    return done


class MachineCode(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def emit(self, chip):
        """Each shader's text and code."""
        for kind in "asm", "bin":
            tepui("compile", "--chip", chip, "--emit", kind, "-o", self.folder / chip, *CORPUS)
        texts = sorted((self.folder / chip).glob("*.asm"))
        self.assertGreaterEqual(len(texts), len(CORPUS))
        return [(text, text.with_suffix(".bin")) for text in texts]

    def test_text_and_code_turn_into_each_other(self):
        for chip in CHIPS:
            for text, code in self.emit(chip):
                self.assertEqual(tepui("asm", "--chip", chip, text).stdout, code.read_bytes(), text.name)
                version, _, rest = text.read_bytes().split(b"\n", 2)
                self.assertEqual(tepui("disasm", "--chip", chip, code).stdout, version + b"\n" + rest)

    @unittest.skipUnless(shutil.which("llvm-mc-19"), "needs llvm-19")
    def test_llvm_assembles_gfx9_text_to_the_same_bytes(self):
        shaders = self.emit("renoir")
        source = "".join(re.sub(r"\bL(?=[0-9a-f]+\b)", f"L{i}_", text.read_text())
                         for i, (text, _) in enumerate(shaders))
        self.assertNotIn(".long", source)
        elf, flat = self.folder / "all.o", self.folder / "all.bin"
        subprocess.run(["llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx90c", "-filetype=obj", "-o", elf],
                       input=source.encode(), check=True)
        subprocess.run(["llvm-objcopy-19", "-O", "binary", "-j", ".text", elf, flat], check=True)
        with flat.open("rb") as theirs:
            for _, code in shaders:
                self.assertEqual(theirs.read(code.stat().st_size), code.read_bytes(), code.name)
            self.assertEqual(theirs.read(), b"")
        print(f"llvm-mc agrees on {len(shaders)} shaders", file=sys.stderr)

    @unittest.skipUnless(shutil.which("nvdisasm"), "needs NVIDIA's nvdisasm, which conda-forge has as cuda-nvdisasm")
    def test_nvdisasm_reads_sm50_code_as_we_do(self):
        shaders, code = self.emit("gm107"), self.folder / "all.bin"
        code.write_bytes(b"".join(binary.read_bytes() for _, binary in shaders))
        theirs = subprocess.run(["nvdisasm", "-b", "SM50", code], capture_output=True, check=True).stdout
        ours = tepui("disasm", "--chip", "gm107", code).stdout
        self.assertNotRegex(theirs + ours, rb"INVALID|\?\?\?|\.word")
        lines = [re.findall(rb"^/\*[0-9a-f]+\*/([^;{\n]+)", text.replace(b" ", b""), re.MULTILINE)
                 for text in (theirs, ours)]
        self.assertEqual([len(each) for each in lines], 2 * [code.stat().st_size // 32 * 3])
        self.assertEqual([pair for pair in zip(*lines) if pair[0] != pair[1]][:20], [])
        print(f"nvdisasm agrees on {len(shaders)} shaders", file=sys.stderr)

    def test_statistics_count_the_code(self):
        odd = Path(shutil.copy(SAMPLES[1], self.folder / 'a, "b".comp'))
        table = self.folder / "table.csv"
        lines = tepui("compile", "--chip", "renoir", "--stats", "--csv", table, SAMPLES[0], odd).stdout.splitlines()
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual([row["stage"] for row in rows], ["geometry", "copy", "fragment", "compute"])
        self.assertEqual(rows[3]["file"], str(odd))
        text = tepui("compile", "--chip", "renoir", "--emit", "asm", SAMPLES[0], odd).stdout
        count = len(re.findall(rb"^    \w", text, re.MULTILINE))
        self.assertEqual(sum(int(row["instructions"]) for row in rows), count)
        self.assertEqual(len(lines), 5)
        self.assertTrue(lines[4].startswith(b"total of 4 shaders: %d instructions, " % count), lines[4])

    def test_the_machine_ir_is_in_ssa_form(self):
        self.assertRegex(tepui("compile", "--chip", "renoir", "--emit", "ir", SAMPLES[1]).stdout, rb"%\d+:s1 = phi ")

    def test_failures_name_the_file_and_write_nothing(self):
        text, code = self.folder / "bad.asm", self.folder / "bad.bin"
        text.write_text("s_nop 0\nfrobnicate\n")
        self.assertEqual(tepui("asm", "--chip", "renoir", text, "-o", code, status=1).stderr.decode(),
                         f"{text}:2: error: there is no instruction 'frobnicate'\n")
        self.assertFalse(code.exists())
        self.assertIn(b"bad.asm: error: it has 19 bytes", tepui("disasm", "--chip", "renoir", text, status=1).stderr)
        self.assertIn(b"bad.bin: error: No such file", tepui("disasm", "--chip", "renoir", code, status=1).stderr)
        self.assertIn(b"Not a directory",
                      tepui("compile", "--chip", "renoir", "--csv", text / "x", SAMPLES[1], status=1).stderr)
        self.assertIn(b"voodoo", tepui("compile", "--chip", "voodoo", SAMPLES[1], status=2).stderr)
        for needs_a_chip in ["--stats"], ["--emit", "asm"]:
            self.assertIn(b"--chip", tepui("compile", *needs_a_chip, SAMPLES[1], status=2).stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
