# SPDX-License-Identifier: GPL-2.0-only
"""The optimisers' formats, for a program whose every branch is known."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from synthetic import spe
from synthetic.case import Case, Input
from synthetic.perfdata import BRANCH_STACK, PID, Recording, words
from synthetic.program import BASE, Program, binutils

SOURCE = r"""
asm(".text; .globl main; .type main, %function; .type work, %function\n"
    "main: stp x19, x30, [sp, -16]!; mov x19, 4\n"
    "1:    bl work; subs x19, x19, 1; b.ne 1b\n"
    "      ldp x19, x30, [sp], 16; ret; .size main, . - main\n"
    "work: tbz x19, 0, 1f; nop\n"
    "1:    ret; .size work, . - work");
"""
# Instructions are numbered from the start of main(). LIBC is in no object.
MAIN, CALL, AFTER_CALL, LOOP, EXIT, WORK, RETURN, LIBC = 0, 2, 3, 4, 6, 7, 9, 1 << 30
# Each branch instruction that runs, and where it leads.
RUN = [(LIBC, MAIN),
       *(step for turn in range(4) for step in (
           (CALL, WORK), (WORK, WORK + 1 if turn % 2 else RETURN), (RETURN, AFTER_CALL),
           (LOOP, CALL if turn < 3 else LOOP + 1))),
       (EXIT, LIBC)]
TAKEN = [(source, target) for source, target in RUN if target != source + 1]
TIMES_RUN = dict(enumerate([1, 1, 4, 4, 4, 1, 1, 4, 2, 4]))
MISPREDICTED, KERNEL = 1, 0xFFFF800080000000
EXCEPTION_RETURN, IRQ, WRONG_PATH = 11 << 20, 12 << 20, 1 << 24

Edges = dict[tuple[int, int], int]


def counted_lists(text: str) -> list[Edges]:
    """Each list is a line with its length, and then a line for each edge."""
    lines, lists = text.splitlines(), []
    while lines:
        length = int(lines.pop(0))
        fields = [re.split("->|-|:", lines.pop(0)) for _ in range(length)]
        lists.append({(int(start, 16), int(end, 16)): int(count) for start, end, count in fields})
    return lists


class BranchCase(Case):
    program: Program

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.program = Program(cls.folder / "prog", SOURCE)

    def address(self, number: int) -> int:
        return self.program["main"] + 4 * number

    def start(self, midr: int = spe.V2) -> Recording:
        recording = Recording(midr)
        self.program.map_into(recording)
        return recording

    def entries(self, steps: Sequence[tuple[int, int]] = TAKEN) -> list[tuple[int, int, int]]:
        """Newest first. The loop's branch is always mispredicted."""
        return [(self.address(source), self.address(target), MISPREDICTED * (source == LOOP))
                for source, target in reversed(steps)]

    def stacks(self, entries: Sequence[tuple[int, int, int]] = (), count: int = 1) -> Recording:
        recording = self.start()
        event = recording.event(BRANCH_STACK)
        for _ in range(count):
            recording.sample(event, self.address(LIBC), branches=entries or self.entries())
        return recording

    def records(self, midr: int = spe.V2, more: bytes = b"") -> Recording:
        """As on some cores, a branch that is not taken has no target."""
        recording = self.start(midr)
        recording.spe().config = 1 << 32
        for source, target in RUN:
            events = spe.RETIRED | spe.MISPREDICT * ((source, target) == (LOOP, CALL))
            if (source, target) in TAKEN:
                more += spe.record(self.address(source), spe.BRANCH, tid=PID, events=events,
                                   target=self.address(target))
            else:
                more += spe.record(self.address(source), spe.BRANCH, tid=PID,
                                   events=events | spe.NOT_TAKEN)
        recording.trace(more)
        return recording

    def export(self, format: str, recording: Input, *more: str | Path) -> str:
        return self.run_pmux(f"export --format {format} -o -", recording,
                             "--binary", self.program.path, *more)


class Counts(BranchCase):
    def numbered(self, edges: Edges, base: int) -> Edges:
        def number(offset: int) -> int:
            address = (offset + base) % 2**64
            return LIBC if address == 1 else (address - self.program.symbols["main"]) // 4
        return {(number(start), number(end)): count for (start, end), count in edges.items()}

    def times_run(self, ranges: Edges) -> dict[int, int]:
        return Counter(number for (start, end), count in ranges.items()
                       for number in [*range(start, end + 1)] * count)

    def test_each_instruction_and_branch_has_its_true_count_in_any_layout(self) -> None:
        for flags in ("-pie", "-no-pie", "-pie -Wl,-z,separate-code", "-static",
                      "-no-pie -Wl,--section-start=.text=0x800000"):
            self.program = Program(self.folder / "laid-out", SOURCE, *flags.split(),
                                   base=flags.startswith("-pie") * BASE)
            code_page = self.program.code[1] & -4096
            headers = binutils("readelf", "-lW", self.program.path)
            last = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers)[-1]
            self.program.code = [int(word, 16) for word in last]
            file_start = self.program.code[1] - self.program.code[0]
            for kind, recording in ("stacks", self.stacks()), ("SPE", self.records()):
                with self.subTest(flags=flags, kind=kind):
                    ranges, branches = counted_lists(self.export("llvm", recording))
                    self.assertEqual(self.times_run(self.numbered(ranges, code_page)), TIMES_RUN)
                    self.assertEqual(self.numbered(branches, code_page), Counter(TAKEN[:-1]))

                    ranges, singles, branches = counted_lists(self.export("gcov", recording))
                    self.assertEqual(self.times_run(self.numbered(ranges, file_start)), TIMES_RUN)
                    self.assertEqual((singles, self.numbered(branches, file_start)),
                                     ({}, Counter(TAKEN[1:-1])))

    def bolt(self, *lines: tuple[str, int, int, str]) -> list[str]:
        def place(number: int) -> str:
            return "X:0" if number == LIBC else f"{self.program.symbols['main'] + 4 * number:x}"
        return [f"{letter} {place(start)} {place(end)} {counts}"
                for letter, start, end, counts in lines]

    def test_bolt_has_mispredictions_and_both_ways_out_of_a_block(self) -> None:
        branches = self.bolt(("B", CALL, WORK, "4 0"), ("B", LOOP, CALL, "3 3"),
                             ("B", EXIT, LIBC, "1 0"), ("B", WORK, RETURN, "2 0"),
                             ("B", RETURN, AFTER_CALL, "4 0"), ("B", LIBC, MAIN, "1 0"))
        self.assertEqual(self.export("bolt", self.stacks()).splitlines(), branches + self.bolt(
            ("f", MAIN, CALL, "1"), ("F", CALL, CALL, "3"), ("f", AFTER_CALL, LOOP, "3"),
            ("f", AFTER_CALL, EXIT, "1"), ("f", WORK, WORK, "2"), ("f", WORK, RETURN, "2"),
            ("F", RETURN, RETURN, "2")))
        from_spe = self.export("bolt", self.records())
        self.assertCountEqual(from_spe.splitlines(), branches + self.bolt(
            ("f", MAIN, CALL, "1"), ("F", CALL, CALL, "3"), ("f", AFTER_CALL, LOOP, "4"),
            ("F", LOOP, EXIT, "1"), ("f", WORK, WORK, "4"), ("F", WORK, RETURN, "2"),
            ("F", RETURN, RETURN, "2")))

    def test_an_interrupt_and_a_wrong_path_change_nothing(self) -> None:
        expected, entries = self.export("bolt", self.stacks()), self.entries()
        place = self.address(EXIT - 1)
        for more in ([(0, place, EXCEPTION_RETURN), (place, 0, IRQ)],
                     [(KERNEL, place, 0), (KERNEL + 8, KERNEL, 0), (place, KERNEL + 4, 0)],
                     [(self.address(LOOP), self.address(CALL), WRONG_PATH)]):
            self.assertEqual(self.export("bolt", self.stacks([entries[0], *more, *entries[1:]])),
                             expected)
        more = (spe.record(self.address(LOOP), spe.BRANCH, tid=PID, target=place, events=0) +
                spe.record(place, spe.LOAD, tid=PID))
        self.assertEqual(self.export("bolt", self.records(more=more)),
                         self.export("bolt", self.records()))

    def test_recordings_and_threads_add_up(self) -> None:
        other = self.folder / "other.data"
        other.write_bytes(self.stacks(count=2999).file())
        self.assertEqual(self.export("bolt", self.stacks(), other, "--threads", "4"),
                         self.export("bolt", self.stacks(count=3000), "--threads", "1"))

    def test_only_the_chosen_process_and_build_count(self) -> None:
        expected, recording = self.export("llvm", self.stacks()), self.stacks()
        self.program.map_into(recording, pid=200)
        recording.mmap("/old/prog", self.program.base, 4096, pid=300, build_id=b"\1" * 20)
        for pid in 200, 300:
            recording.sample(recording.events[-1], 4, pid=pid, branches=self.entries())
        self.assertEqual(self.export("llvm", recording, "--pid", "200,300"), expected)
        self.assertIn("another build of prog, which are left out", self.said)

    def test_a_stripped_copy_may_have_run_under_another_name(self) -> None:
        expected, recording = self.export("llvm", self.stacks()), Recording()
        self.program.map_into(recording, "/gone/server")
        recording.sample(recording.event(BRANCH_STACK), 4, branches=self.entries())
        self.assertEqual(self.export("llvm", recording), expected)


class Doubts(BranchCase):
    def test_a_sound_recording_gets_only_the_next_step(self) -> None:
        binary = self.folder / "my $prog"
        shutil.copy(self.program.path, binary)
        self.run_pmux("export --format BOLT", self.stacks(count=100), "--binary", binary.name)
        self.assertEqual(self.said.splitlines(), [
            "pmux: wrote pmux.bolt.txt: 6 branches and 7 ranges, from 1500 branch records",
            r"pmux: next: perf2bolt my\ \$prog --pa -p pmux.bolt.txt -o pmux.fdata"])

    def test_few_records(self) -> None:
        self.export("bolt", self.stacks())
        self.assertIn("only 15 branch records", self.said)

    def test_a_gap_in_a_stack_gives_no_range(self) -> None:
        steps = [(LOOP, CALL), (LOOP, CALL), (CALL, WORK)]
        ranges, _ = counted_lists(self.export("llvm", self.stacks(self.entries(steps))))
        self.assertEqual([(end - start, count) for (start, end), count in ranges.items()], [(0, 1)])
        self.assertIn("have gaps: after 33% of the branches", self.said)

    def test_spe_s_ranges_are_said_to_be_worked_out(self) -> None:
        self.run_pmux("export --format llvm --binary prog", self.records())
        self.assertIn("worked out from the code", self.said)
        self.assertNotIn("erratum", self.said)

    def test_a_core_whose_spe_is_biased(self) -> None:
        self.export("llvm", self.records(0x413FD0C1))
        self.assertIn("erratum 1694299", self.said)

    def test_no_debug_information(self) -> None:
        binutils("strip", "-g", "-o", self.folder / "bare", self.program.path)
        for format, warned in ("bolt", False), ("llvm", True), ("gcov", True):
            self.run_pmux(f"export --format {format} --binary bare", self.stacks())
            self.assertEqual("build it with -g" in self.said, warned)


class Refusals(BranchCase):
    def refused(self, recording: Input, cause: str, binary: str = "prog") -> None:
        with self.subTest(cause):
            (self.folder / "out").write_text("before")
            self.assertIn(cause, self.refusal("export --format bolt -o out", recording,
                                              "--binary", binary))
            self.assertEqual((self.folder / "out").read_text(), "before")

    def test_recordings_that_are_no_fair_sample_of_branches(self) -> None:
        self.refused(self.program.sampled(self.address(MAIN)), "has no branches; record with -b")
        for at, value, cause in ((8, 1 << 33, "left the branches out"),
                                 (56, spe.MISPREDICT, "only the branches with certain events"),
                                 (64, 40, "only the slow branches")):
            self.refused(self.with_attr(self.records(), at, value), cause)
        self.refused(self.with_attr(self.stacks(), 72, 1 << 4), "only some kinds of branch")
        self.export("bolt", self.with_attr(self.records(), 56, spe.RETIRED))

    def with_attr(self, recording: Recording, at: int, value: int) -> bytes:
        attr = recording.events[-1].attr()
        return recording.file().replace(attr, attr[:at] + words(value) + attr[at + 8:])

    def test_files_that_are_not_the_program(self) -> None:
        path = self.program.path
        binutils("strip", "-o", self.folder / "stripped", path)
        binutils("objcopy", "--only-keep-debug", path, self.folder / "debug")
        binutils("gcc", "-c", "-o", self.folder / "object", self.program.source)
        Program(self.folder / "other", "int main(void) { return 0; }")
        Program(self.folder / "vmlinux", "void _start(void) {}", "-nostdlib", "-static",
                f"-Wl,-Ttext-segment={KERNEL:#x}")
        for binary, cause in (("missing", "No such file"), ("prog.c", "not an ELF file"),
                              (".", "cannot read '.'"), ("stripped", "before stripping"),
                              ("debug", "no linked code"), ("object", "no linked code"),
                              ("other", "no branches in 'other'"), ("vmlinux", "is a kernel")):
            self.refused(self.stacks(), cause, binary)

    def test_another_build(self) -> None:
        (self.folder / "new").mkdir()
        new = Program(self.folder / "new/prog", SOURCE.replace("mov x19, 4", "nop; mov x19, 4"))
        self.refused(self.stacks(), f"its build id is {new.build_id.hex()}", "new/prog")

        recording = Recording()
        recording.mmap("/gone/prog", self.program.base, 4096)
        recording.sample(recording.event(BRANCH_STACK), 4, branches=self.entries())
        self.refused(recording, "it has no branch instruction where", "new/prog")
        self.export("bolt", recording)
        self.assertIn("taken for it by its name", self.said)

    def test_command_lines(self) -> None:
        for line, cause in {
            "": "takes pprof, firefox, bolt, llvm or gcov",
            "--format blot": "Did you mean bolt?",
            "--format bolt": "name it with --binary",
            "--format bolt --format llvm": "given twice",
            "--format pprof --binary prog": "takes no --binary",
            "--format bolt --binary prog -S main": "takes no --symbol",
            "--format bolt --binary prog --raw": "a bare SPE buffer",
            "--format bolt --binary prog -o ./prog": "would replace 'prog'",
            "--format pprof test.data": "would count twice",
            "--format firefox other.data": "takes one recording",
        }.items():
            self.assertIn(cause, self.refusal(f"export {line}", self.stacks(), status=2))
        self.assertIn("is a recording",
                      self.refusal("export --format pprof -o test.data", self.stacks()))
