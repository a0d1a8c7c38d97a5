# SPDX-License-Identifier: GPL-2.0-only
"""An address is named after the code that was there at the time of the sample."""

import os

from synthetic import spe
from synthetic.case import Case
from synthetic.jitdump import NOP, Jitdump
from synthetic.perfdata import CALLCHAIN, PERIOD, USER_FRAMES, Recording, string
from synthetic.program import Program

CODE = 0x7000
TEXT, MODULE, BPF = 0xFFFF800080000000, 0xFFFF80007A000000, 0xFFFF800082000000
UNNAMED = "[JIT] pid 100"


class Timed(Case):
    def setUp(self):
        self.recording = Recording()
        self.recording.tracking.fields |= PERIOD | CALLCHAIN
        self.event = self.recording.event(PERIOD | CALLCHAIN)
        self.recording.comm("prog")

    def names(self, *samples, more=()):
        """For each address, time and perhaps pid. They are given in order of time."""
        for address, time, *pid in samples:
            self.recording.sample(self.event, address, time=time, period=1, pid=[*pid, 100][0])
        return [each.get("sym", each["dso"]) for each in self.samples(self.recording, *more)]


class Jit(Timed):
    def setUp(self):
        super().setUp()
        self.recording.mmap("//anon", CODE, 0x1000)


class Maps(Jit):
    def test_a_later_line_hides_stale_ones_and_the_doubt_is_told(self):
        self.recording.attach("jit/100", b"7040 10 freed\n7000 80 alive\n7100 8 a\n7100 8 a\n")
        self.assertEqual((self.names((0x7000, 1), (0x7100, 2)), self.said), (["alive", "a"], ""))
        self.assertEqual(self.names((0x7044, 3), (0x7048, 4))[2:], ["alive", "alive"])
        self.assertEqual(self.said.count("several names"), 1)

    def test_a_child_has_its_own_names_and_then_its_parent_s(self):
        self.recording.attach("jit/100", b"7000 10 shared\n7010 10 parent's\n")
        self.recording.attach("jit/101", b"7010 10 child's\n9000 10 new\n")
        self.recording.fork(101, 101, time=5)
        self.recording.fork(102, 102, parent=101, time=6)
        for start in CODE, 0x9000:
            self.recording.mmap("//anon", start, 0x1000, pid=101, time=7)
        self.assertEqual(self.names((0x7010, 10), (0x7000, 11, 101), (0x7010, 12, 101),
                                    (0x9000, 13, 101), (0x7000, 14, 102), (0x7010, 15, 102)),
                         ["parent's", "shared", "child's", "new", "shared", "child's"])
        self.assertEqual(self.said, "")

    def test_after_an_exec_the_map_is_the_new_program_s(self):
        self.recording.attach("jit/100", b"7000 10 old\n")
        self.recording.attach("jit/101", b"7000 10 new\n")
        self.recording.fork(101, 101, time=5)
        self.recording.comm("other", 101, time=20, exec=True)
        self.recording.mmap("//anon", CODE, 0x1000, pid=101, time=21)
        self.assertEqual(self.names((CODE, 10, 101), (CODE, 30, 101)), ["old", "new"])


class Dumps(Jit):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "jit-100.dump"
        self.recording.mmap(str(self.path), 0x1000, 0x1000, time=5)
        self.dump = Jitdump()
        self.monotonic(True)

    def monotonic(self, value):
        self.event.monotonic = self.recording.tracking.monotonic = value

    def save(self, recording):
        self.path.write_bytes(self.dump.data)
        return super().save(recording)

    def test_an_address_that_is_used_again(self):
        self.dump.load("second", CODE + 8, 30)
        self.dump.load("first", CODE, 10)
        self.recording.mmap("//anon", CODE, 0x2000, time=40)
        self.assertEqual(self.names((CODE + 8, 9), (CODE + 8, 10), (CODE + 8, 29), (CODE + 8, 30),
                                    (CODE + 8, 41), (CODE + 24, 42)),
                         [UNNAMED, "first", "first", "second", "second", UNNAMED])
        self.assertEqual(self.said, "")

    def test_a_function_that_moves_keeps_its_row_and_lines(self):
        index = self.dump.load("f", CODE, 10, lines=[(0, b"a.js", 9), (0, b"/x/a.js", 1),
                                                     (8, b"\xff", 2)])
        self.dump.move(index, CODE, CODE + 0x100, 20)
        self.dump.load("g", CODE, 30)
        self.names((CODE + 4, 11), (CODE + 0x104, 21), (CODE + 0x10c, 22), (CODE, 31))
        self.assertEqual(self.by("dso,sym,srcline", self.recording),
                         {(UNNAMED, "f", "a.js:1"): 2, (UNNAMED, "f", "a.js:2"): 1,
                          (UNNAMED, "g", "[unknown]"): 1})

    def test_its_code_is_annotated(self):
        self.dump.load("f", CODE, 10, NOP + bytes.fromhex("c0035fd6"), lines=[(4, b"a.js", 3)])
        self.names((CODE + 4, 11))
        self.assertRegex(self.run_pmux("annotate f", self.recording),
                         r"a\.js:3\n100.00% +1 +0x7004 +ret")

    def test_callers(self):
        self.dump.load("caller", CODE, 10)
        self.dump.load("leaf", CODE + 16, 10)
        self.recording.sample(self.event, CODE + 16, time=11, period=1,
                              chain=[USER_FRAMES, CODE + 16, CODE + 16])
        self.assertEqual(self.run_pmux("report --folded", self.recording), "prog;caller;leaf 1\n")

    def test_spe_records(self):
        self.dump.load("first", CODE, 10)
        self.dump.load("second", CODE, 100)
        self.recording.spe()
        self.recording.trace(b"".join(spe.record(CODE, time=time, tid=100)
                                      for time in range(10, 310)))
        self.assertEqual(self.names(), ["first"] * 90 + ["second"] * 210)

    def test_v8_s_lines_are_shifted_and_may_be_rubbish(self):
        self.dump = Jitdump(padding=0xDEADBEEF)
        self.dump.load("f", CODE, 10, lines=[(0x40, b"a.js", 1), (0x48, b"a.js", 2)])
        self.dump.load("g", CODE + 16, 10, lines=[(0x40, b"r\0" + 30 * b"x", 1), (0x48, b"r", 2)])
        self.names((CODE + 8, 11), (CODE + 16, 12))
        self.assertEqual(self.by("sym,srcline", self.recording),
                         {("f", "a.js:2"): 1, ("g", "[unknown]"): 1})
        self.assertIn("damaged source lines, so 1 of", self.said)

    def test_a_child_has_what_existed_at_the_fork_and_what_it_adds(self):
        self.dump.load("before", CODE, 10)
        self.recording.fork(101, 101, time=20)
        self.dump.load("after", CODE, 30)
        self.dump.load("child's", CODE + 16, 30, pid=101)
        self.assertEqual(self.names((CODE, 40), (CODE, 41, 101), (CODE + 16, 42),
                                    (CODE + 16, 43, 101)), ["after", "before", UNNAMED, "child's"])

    def test_the_recording_s_copy_comes_first_and_has_its_clock(self):
        self.monotonic(False)
        self.dump.load("first", CODE, 10)
        self.dump.load("second", CODE, 20)
        self.recording.attach("jitdump/100-0", self.dump.data)
        self.dump = Jitdump()
        self.assertEqual((self.names((CODE, 19), (CODE, 20)), self.said), (["first", "second"], ""))

    def test_another_clock_is_estimated_and_the_doubt_is_told(self):
        self.monotonic(False)
        self.dump = Jitdump(time=9000)
        self.dump.load("first", CODE, 9010)
        self.assertEqual((self.names((CODE, 24)), self.said), (["first"], ""))
        self.dump.load("second", CODE, 9020)
        self.assertEqual(self.names((CODE, 25)), ["first", "second"])
        self.assertIn("perf record -k mono", self.said)

    def test_times_in_ticks(self):
        self.monotonic(False)
        self.recording.add(79, b"".join(n.to_bytes(8, "little") for n in (0, 2, 100)))
        self.dump = Jitdump(flags=1)
        self.dump.load("f", CODE, 10)
        self.assertEqual(self.names((CODE, 119), (CODE, 120)), [UNNAMED, "f"])

    def test_a_dump_that_is_cut_or_wrong_or_missing(self):
        self.dump.load("whole", CODE, 10)
        self.dump.add(99, 10, b"a later kind")
        self.dump.load("cut", CODE + 16, 10)
        self.dump.data = self.dump.data[:-1]
        self.assertEqual(self.names((CODE, 11), (CODE + 16, 12)), ["whole", UNNAMED])
        self.assertIn("truncated or damaged", self.said)
        self.assertEqual(self.names(more=["--symfs", "none"]), 2 * [UNNAMED])
        self.assertIn(f"no names from none{self.path}: No such file", self.said)
        self.dump.data = b"text"
        self.assertEqual(self.names(), 2 * [UNNAMED])
        self.assertIn("is not a jitdump", self.said)

    def test_after_perf_inject(self):
        self.dump.load("first", CODE, 10, lines=[(0, b"a.js", 1), (8, b"a.js", 2)])
        self.dump.load("second", CODE, 20, lines=[(0, b"b.js", 3), (4, b"b.js", 4)])
        self.names((CODE, 11), (CODE + 12, 12), (CODE, 21), (CODE + 4, 22))
        expected = {("first", "a.js:1"): 1, ("first", "a.js:2"): 1, ("second", "b.js:3"): 1,
                    ("second", "b.js:4"): 1}
        self.assertEqual(self.by("sym,srcline", self.recording), expected)
        self.perf("inject", self.recording, "--jit", "-o", self.folder / "injected")
        self.path.unlink()
        self.assertEqual(self.by("sym,srcline", self.folder / "injected"), expected)


class Kernel(Timed):
    def setUp(self):
        super().setUp()
        self.recording.mmap("[kernel.kallsyms]_text", TEXT, 2**64 - 1 - TEXT, TEXT, pid=-1)

    def kallsyms(self, more=""):
        self.recording.attach("kallsyms", f"{TEXT:x} T _text\n{more}".encode())

    def test_with_no_build_id_only_this_boot_gets_the_running_kernels_names(self):
        def is_refused(host, age):
            with open(path, "wb") as out:
                self.recording.write(out, more_features={3: string(host), 4: string(here.release)})
            os.utime(path, (0, path.stat().st_mtime - age))
            self.run_pmux("report", path)
            return "may not be of the kernel that runs here" in self.said

        here, path = os.uname(), self.folder / "local.data"
        self.recording.sample(self.event, TEXT + 64, period=1)
        self.assertFalse(is_refused(here.nodename, 0))
        self.assertTrue(is_refused("other-" + here.nodename, 0))
        self.assertTrue(is_refused(here.nodename, 10**9))

    def test_bpf_programs_come_and_go(self):
        self.kallsyms(f"{BPF - 16:x} t bpf_prog_neighbour\t[bpf]\n{BPF:x} t _etext\n")
        for name, start, time in ("a", BPF, 10), ("b", BPF, 20), ("a", BPF + 0x400, 30):
            self.recording.ksymbol(name, start, 0x20, time)
            self.recording.ksymbol(name, start, 0x20, time + 5, gone=True)
        self.recording.ksymbol("ftrace_trampoline", BPF + 0x800, 8, 30, bpf=False)
        self.names((BPF, 9), (BPF, 11), (BPF, 16), (BPF + 4, 21), (BPF + 0x404, 31),
                   (BPF + 0x420, 32), (BPF + 0x800, 33))
        self.assertEqual(self.by("dso,sym", self.recording),
                         {("[bpf]", "a"): 2, ("[bpf]", "b"): 1,
                          ("[kernel.kallsyms]", "ftrace_trampoline"): 1,
                          ("[kernel.kallsyms]", "[kernel.kallsyms]"): 3})
        self.assertEqual(self.quality(self.recording)["skipped_records"], [])

    def test_one_that_only_goes_was_there_from_the_start(self):
        self.kallsyms(f"{BPF:x} t later\t[bpf]\n")
        self.recording.ksymbol("later", BPF, 0x20, 30)
        self.recording.ksymbol("earlier", BPF, 0x20, 20, gone=True)
        self.assertEqual(self.names((BPF, 1), (BPF, 31)), ["earlier", "later"])

    def test_untimed_spe_records_are_drained_after_it_has_gone(self):
        self.kallsyms()
        self.recording.spe()
        self.recording.ksymbol("brief", BPF, 0x20, 10)
        self.recording.ksymbol("brief", BPF, 0x20, 20, gone=True)
        self.recording.trace(spe.record(BPF, tid=100))
        self.assertEqual(self.names(), ["brief"])

    def test_modules_come_and_go(self):
        self.kallsyms(f"{MODULE:x} t last_read\t[last]\n")
        self.recording.mmap("[first]", MODULE, 0x1000, pid=-1)
        for name, build, start, time in [("brief", 1, MODULE, 10), ("brief", 2, MODULE, 20),
                                         ("brief", 1, MODULE + 0x4000, 30),
                                         ("last", 3, MODULE, 40)]:
            self.recording.mmap(f"[{name}]", start, 0x100, pid=-1, time=time,
                                build_id=bytes(20 * [build]))
        for build, name in enumerate(["old_read", "new_read", "last_read"], 1):
            self.recording.attach("elf/" + 20 * f"{build:02}", f"8 10 {name}\n".encode())
        self.names((MODULE + 8, 1), (MODULE + 8, 11), (MODULE + 8, 21), (MODULE + 0x4008, 31),
                   (MODULE + 8, 41))
        self.assertEqual(self.by("dso,sym", self.recording),
                         {("[first]", "[first]"): 1, ("[brief]", "old_read"): 2,
                          ("[brief]", "new_read"): 1, ("[last]", "last_read"): 1})

    def test_a_section_s_marker_yields_to_its_first_function(self):
        self.kallsyms("".join(f"{TEXT + offset:x} {name}\n" for offset, name in [
            (0x10, "T __do_softirq"), (0x10, "T __softirqentry_text_start"), (0x10, "T _stext"),
            (0x20, "T __sched_text_start"), (0x20, "t __schedule"), (0x30, "D _etext")]))
        self.assertEqual(self.names((TEXT + 0x14, 1), (TEXT + 0x24, 2)),
                         ["__do_softirq", "__schedule"])


class Files(Timed):
    def test_two_builds_at_one_path(self):
        samples, path = [], self.folder / "app"
        for time, name in (10, "old"), (20, "new"):
            program = Program(path, f"int {name}(void) {{ return 0; }} int main() {{}}")
            program.map_into(self.recording, time=time)
            samples.append((program[name], time))
            if name == "old":
                digits = program.build_id.hex()
                kept = self.folder / f".debug/.build-id/{digits[:2]}/{digits[2:]}/elf"
                kept.parent.mkdir(parents=True)
                path.rename(kept)
        self.assertEqual(self.names(*samples), ["old", "new"])
        kept.unlink()
        self.assertNotEqual(self.names()[0], "new")
        self.assertIn("has changed since the recording", self.said)
