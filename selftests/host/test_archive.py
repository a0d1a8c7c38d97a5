# SPDX-License-Identifier: GPL-2.0-only
"""pmux archive: one file gives the same reports once all that it was made from is gone."""

import os
import re
import shutil
import struct
import subprocess

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import CALLCHAIN, PID, USER_FRAMES, Recording, record, words
from synthetic.program import Program, binutils
from test_files import compressed

SOURCE = """\
volatile long counter;
static inline void bump(void) { counter += 3; }
__attribute__((noipa)) void hot(int n)
{
    while (n--)
        bump();
    counter = -17;
}
int secret(void) { return 31337; }
int main(void) { hot(9); return 0; }
"""
TEXT, JIT = 0xFFFF800008000000, 0x7F0000000000
VIEWS = ("script", "report --sort dso,sym,srcline", "report --folded", "annotate --full --rows 0")


class Archives(Case):
    def setUp(self):
        self.folder = type(self).folder / self.id().rpartition(".")[2]
        self.machine = self.folder / "machine"
        self.machine.mkdir(parents=True)
        self.archive = self.folder / "pmux-archive.data"

    def recording(self, *flags):
        self.program = Program(self.machine / "prog", SOURCE, *flags)
        recording = Recording()
        self.event = recording.event(CALLCHAIN)
        recording.comm("prog")
        self.program.map_into(recording)
        for time in range(10, 30):
            pc = self.program.instruction("hot", "add" if time % 4 else "")
            recording.sample(self.event, pc, time=time, cpu=time % 2,
                             chain=[USER_FRAMES, pc, self.program["main"] + 16])
        return recording

    def views(self, recording, *more):
        found = []
        for view in VIEWS:
            text = self.run_pmux(view, recording, *more)
            found.append((text + self.said).replace(str(self.save(recording)), "FILE"))
        return found

    def assert_portable(self, recording, *more):
        """Returns all the text of the views."""
        expected = self.views(recording, *more)
        self.run_pmux("archive", recording, *more)
        shutil.rmtree(self.machine)
        self.machine.mkdir()
        self.assertEqual(self.views(self.archive), expected)
        return "".join(expected)


class Contents(Archives):
    def test_names_lines_and_annotations(self):
        for flags in [], ["-Wl,--build-id=none"], ["-gz"]:
            text = self.assert_portable(self.recording(*flags))
            for part in "prog.c:2", "counter += 3", "counter = -17", "bump, inlined at", "ldr":
                self.assertIn(part, text)
            self.assertEqual(self.archive.stat().st_mode & 0o777, 0o600)

    def test_a_debug_file_and_a_library_that_only_calls(self):
        recording = self.recording()
        path = self.program.path
        binutils("objcopy", "--only-keep-debug", path, f"{path}.debug")
        binutils("objcopy", "--strip-all", f"--add-gnu-debuglink={path}.debug", path)
        caller = Program(self.machine / "lib.so", "void caller(void) {}\n", "-shared",
                         base=2 << 32)
        idle = Program(self.machine / "idle.so", "void idle(void) {}\n", "-shared", base=1 << 32)
        for library in caller, idle:
            library.map_into(recording)
        recording.sample(self.event, self.program["hot"], time=40,
                         chain=[USER_FRAMES, self.program["hot"], caller["caller"] + 4])
        text = self.assert_portable(recording)
        self.assertIn("caller;", text)
        self.assertIn("counter += 3", text)
        programs = set(re.findall(rb"file/[0-9a-f]{16}\0", self.archive.read_bytes()))
        self.assertEqual(len(programs), 2)

    def test_what_options_led_to(self):
        recording = self.recording()
        root = self.machine / "root"
        (root / "tmp").mkdir(parents=True)
        self.program.path.rename(root / "prog")
        (root / f"tmp/perf-{PID}.map").write_text(f"{JIT:x} 100 generated\n")
        (root / "kallsyms").write_text(f"{TEXT:x} T _text\n{TEXT + 64:x} T schedule\n"
                                       f"{TEXT + 128:x} T _etext\n")
        recording.mmap("//anon", JIT, 4096)
        recording.mmap("[kernel.kallsyms]_text", TEXT, 128, TEXT, pid=-1)
        for pc in JIT, TEXT + 64:
            recording.sample(self.event, pc, time=50)
        text = self.assert_portable(recording, "--symfs", root, "--kallsyms", root / "kallsyms")
        for name in "hot", "generated", "schedule":
            self.assertIn(name, text)

    def carried_source(self):
        found = re.search(rb"(.{4})\0{4}source/.{57}.{8}", self.archive.read_bytes(), re.S)
        if not found:
            return None
        frame = found.string[found.end():][:struct.unpack("<I", found[1])[0] - 8]
        return subprocess.check_output(["zstd", "-dc"], input=frame).decode()

    def test_only_the_source_of_sampled_functions(self):
        recording = self.recording()
        self.run_pmux("archive", recording)
        self.assertEqual(self.carried_source().splitlines()[6], "counter = -17;")
        self.assertNotIn("31337", self.carried_source())
        self.run_pmux("archive --no-source", recording)
        self.assertIsNone(self.carried_source())

    def test_a_source_that_was_edited_stays_doubtful(self):
        recording = self.recording()
        os.utime(self.program.source, (0, self.program.path.stat().st_mtime + 60))
        self.assertIn("is newer than prog", self.assert_portable(recording))

    def test_split_dwarf_gets_a_warning(self):
        self.run_pmux("archive", self.recording("-gsplit-dwarf"))
        self.assertIn("prog has split DWARF, which an archive cannot carry", self.said)
        shutil.rmtree(self.machine)
        self.assertEqual(self.by("sym,srcline", self.archive)["hot", "prog.c:2"], 15)

    def test_a_file_of_this_machine_does_not_stand_in(self):
        recording = self.recording("-Wl,--build-id=none")
        self.program.path.rename(self.folder / "away")
        self.run_pmux("archive", recording)
        self.assertIn("no names for", self.said)
        Program(self.program.path, SOURCE.replace("hot", "impostor"), "-Wl,--build-id=none")
        self.assertEqual(self.by("sym", self.archive), {"[prog]": 20})

    def test_archiving_again_adds_only_what_was_missing(self):
        self.run_pmux("archive --no-source", self.recording())
        self.program.path.unlink()
        self.run_pmux("archive", self.archive)
        self.assertIn("1 more file,", self.said)
        whole = self.archive.read_bytes()
        self.run_pmux("archive", self.archive)
        self.assertEqual(self.archive.read_bytes(), whole)

    def test_a_damaged_copy_is_not_used(self):
        self.run_pmux("archive --no-source", self.recording())
        self.program.path.unlink()
        whole = self.archive.read_bytes()
        frame = whole.index(b"\x28\xb5\x2f\xfd")
        for at, damage in (frame + 900, b"junk"), (frame + 4, b"\xe4" + words(1 << 40)):
            damaged = whole[:at] + damage + whole[at + len(damage):]
            self.assertEqual(self.by("sym", damaged), {"[prog]": 20})
            self.assertIn("is damaged or too large", self.said)


class Forms(Archives):
    def assert_perf_agrees(self, recording, *more):
        expected = self.perf("script", recording, "-F", "time,ip", *more)
        self.assertGreater(len(expected.splitlines()), 10)
        self.assertEqual(self.perf("script", self.archive, "-F", "time,ip", *more), expected)

    def test_perf_reads_an_archive_and_its_index_of_traces(self):
        recording = self.recording()
        recording.spe()
        for cpu in 0, 1:
            recording.trace(b"".join(spe.record(self.program["hot"], spe.LOAD, time=100 + n)
                                     for n in range(cpu, 40, 2)), cpu)
        self.assert_portable(recording)
        self.assert_perf_agrees(recording)
        self.assertIn("aarch64", self.perf("report", self.archive, "--header-only"))

    def test_compressed_and_pipe_forms(self):
        self.assert_portable(compressed(self.recording(), 81))
        self.assert_portable(compressed(self.recording(), 83).pipe())
        pipe = self.recording().pipe()
        self.assert_portable(pipe)
        self.assert_perf_agrees(pipe)

    def test_from_a_pipe_to_a_pipe(self):
        recording = self.recording()
        self.run_pmux("archive", recording)
        piped = subprocess.run([os.environ["PMUX"], "archive", "-o", "-", "-"], check=True,
                               input=recording.file(), capture_output=True,
                               env=os.environ | {"HOME": str(self.folder)})
        self.assertEqual(piped.stdout, self.archive.read_bytes())

    def test_attrs_after_the_records(self):
        whole = bytearray(self.recording().file())
        at, size = struct.unpack_from("<QQ", whole, 24)
        attrs = whole[at:at + size]
        for number in 0, 1:
            struct.pack_into("<Q", attrs, 144 * number + 128, len(whole) + 8 * number)
        struct.pack_into("<Q", whole, 24, len(whole) + 16)
        self.assert_portable(bytes(whole[:104] + bytes(at + size - 104) + whole[at + size:] +
                                   words(1, 2) + attrs))

    def test_a_directory_becomes_one_file(self):
        for number, pack in enumerate([lambda part: part, lambda part: compressed(part, 81)]):
            folder, head = self.folder / f"threads{number}", self.recording()
            folder.mkdir()
            for cpu in 0, 1:
                part = Recording()
                part.records = head.records[2 + cpu::2]
                (folder / f"data.{cpu}").write_bytes(b"".join(pack(part).records))
            del head.records[2:]
            with open(folder / "data", "wb") as out:
                head.write(out, more_features={24: words(1), 3: struct.pack("<I4s", 4, b"box")})
            self.assert_portable(folder)
            self.assertEqual(len(self.perf("script", self.archive, "-GF", "ip").split()), 20)

    def test_what_was_cut_short_says_so(self):
        def cut(recording):
            return recording.file()[:-400]

        def unfinished(recording):
            return cut(recording)[:48] + bytes(8) + cut(recording)[56:]

        def in_a_trace(recording):
            recording.spe()
            recording.trace(spe.record(self.program["hot"], spe.LOAD, time=99) * 50)
            return recording.pipe()[:-100]

        for damage in cut, unfinished, in_a_trace, lambda each: each.pipe() + record(9)[:5]:
            self.assertIn("counter += 3", self.assert_portable(damage(self.recording())))
            self.assertTrue(self.quality(self.archive)["warnings"])

    def test_another_recording_is_not_replaced(self):
        recording = self.recording()
        self.archive.write_bytes(recording.file())
        self.assertIn("is another recording", self.refusal("archive", recording))
        self.assertEqual(self.archive.read_bytes(), recording.file())
        self.assertIn("No space", self.refusal("archive -o /dev/full", recording))
