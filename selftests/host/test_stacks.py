# SPDX-License-Identifier: GPL-2.0-only
"""Unwinding, inlined frames and call trees."""

import re
import subprocess

from synthetic.case import Case
from synthetic.perfdata import CALLCHAIN, REGS_USER, STACK_USER, USER_FRAMES, Recording
from synthetic.program import Program, binutils
from synthetic.stepper import moments

# Frames of each kind: none, small, with saved registers, large, and left by a tail call.
SOURCE = """
#define KEEP __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
volatile long sink;
KEEP void leaf(void) { sink++; }
KEEP void saver(void) { long a = sink, b = sink; leaf(); sink = a; sink = b; }
KEEP void large(void) { volatile char room[1000]; room[0] = 1; saver(); sink = room[9]; }
KEEP void tail(void) { leaf(); large(); }
INLINE void inner(void) {
    sink = 7;
    leaf(); /* in inner */
}
INLINE void outer(void) {
    inner(); /* in outer */
}
KEEP void host(void) {
    outer(); /* in host */
    sink++;
}
int main(void) { tail(); host(); return sink; }
"""
NO_POINTERS = "-fomit-frame-pointer", "-fno-ipa-ra"
NO_EH_FRAME = "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"
SIGNED = "-mbranch-protection=pac-ret"


class StackCase(Case):
    def build(self, *flags):
        return Program(self.folder / "prog", SOURCE, *flags)

    def recorded(self, program, chosen, copies=True, most=8192):
        recording = Recording()
        recording.comm("prog")
        program.map_into(recording)
        event = recording.event(CALLCHAIN | REGS_USER | STACK_USER * copies)
        event.stack_bytes = most * copies
        for moment in chosen:
            recording.sample(event, moment.chain[0], link=moment.registers[30],
                             chain=[] if copies else [USER_FRAMES, *moment.chain],
                             registers=moment.registers * copies, stack=moment.stack[:most])
        return recording


class Unwinding(StackCase):
    def expect_every_stack(self, program, copies=True):
        chosen = list(moments(program))
        self.assertGreater(len(chosen), 50)
        recording = self.recorded(program, chosen, copies)
        for moment, sample in zip(chosen, self.samples(recording, "--no-inline"), strict=True):
            self.assertEqual([frame.get("sym") for frame in reversed(sample["callchain"])],
                             moment.functions, moment.instruction)
        quality = self.quality(recording)
        self.assertEqual((quality["call_chains"], quality["incomplete_chains"]), (len(chosen), 0))

    def rewritten(self, pattern, replacement, *flags):
        """The program, with a change to its assembly."""
        text = binutils("gcc", "-O2", "-fno-omit-frame-pointer", *flags, "-S", "-o-",
                        self.build().source)
        text, count = re.subn(pattern, replacement, text)
        self.assertGreater(count, 4)
        (self.folder / "rewritten.s").write_text(text)
        return Program(self.folder / "prog", self.folder / "rewritten.s")

    def with_no_rows_for_epilogues(self, *flags):
        """As clang 14 and older write their tables."""
        return self.rewritten(r"(\t(ld[rp]|add\tsp).*\n)(\t\.cfi_(restore|def_cfa).*\n)+", r"\1",
                              *flags)

    def test_eh_frame(self):
        self.expect_every_stack(self.build(*NO_POINTERS))

    def test_eh_frame_with_no_section_headers(self):
        """There are no names either, so the test is of each stack's depth."""
        program = self.build(*NO_POINTERS)
        chosen = list(moments(program))
        recording = self.recorded(program, chosen)
        image = bytearray(program.path.read_bytes())
        image[40:48], image[60:64] = bytes(8), bytes(4)  # e_shoff; e_shnum and e_shstrndx
        program.path.write_bytes(image)
        self.assertEqual([len(sample["callchain"]) for sample in self.samples(recording)],
                         [len(moment.functions) for moment in chosen])

    def test_signed_return_addresses(self):
        self.expect_every_stack(self.build(*NO_POINTERS, SIGNED))

    def test_debug_frame(self):
        program = self.build(*NO_POINTERS, *NO_EH_FRAME)
        self.assertIn(".debug_frame", binutils("readelf", "-SW", program.path))
        self.expect_every_stack(program)

    def test_compressed_debug_frame(self):
        for form in "zlib", "zlib-gnu":
            program = self.build(*NO_POINTERS, *NO_EH_FRAME)
            binutils("objcopy", f"--compress-debug-sections={form}", program.path)
            self.assertRegex(binutils("readelf", "-SW", program.path),
                             r"\.zdebug_frame|\.debug_frame .* C ")
            self.expect_every_stack(program)

    def test_a_rule_for_a_register_that_does_not_exist(self):
        self.expect_every_stack(self.rewritten(
            r"\.cfi_startproc", r"\g<0>; .cfi_escape 0x15, 0xff, 0xff, 0xff, 0xff, 0x40, 0",
            *NO_POINTERS))

    def test_rules_that_are_expressions(self):
        """The CFA is sp + size - 2 + 2, and a register is at the CFA plus a signed constant."""
        def as_expression(match):
            if match["size"]:
                code = [0x0f, 11, 0x8f, 0, 0x0a, *int(match["size"]).to_bytes(2, "little"), 0x22,
                        0x09, 0xfe, 0x22, 0x32, 0x22]
            else:
                offset = int(match["offset"]).to_bytes(4, "little", signed=True)
                code = [0x10, int(match["register"]), 6, 0x0d, *offset, 0x22]
            return ".cfi_escape " + ",".join(map(str, code))

        self.expect_every_stack(self.rewritten(
            r"\.cfi_(def_cfa_offset (?P<size>\d+)|offset (?P<register>\d+), (?P<offset>\S+))",
            as_expression, *NO_POINTERS))

    def test_a_return_address_in_another_register(self):
        """As glibc's rawmemchr() keeps it."""
        keeper = r"""
        asm(".text; .type keeper, %function; keeper: .cfi_startproc; .cfi_return_column x15;"
            "nop; mov x15, x30; bl leaf; mov x30, x15; ret;"
            ".cfi_endproc; .size keeper, . - keeper");
        void keeper(void);
        """
        source = keeper + SOURCE.replace("{ tail(); host();", "{ tail(); keeper(); host();")
        self.expect_every_stack(Program(self.folder / "prog", source, *NO_POINTERS))

    def test_code_with_no_table(self):
        self.expect_every_stack(self.build(*NO_POINTERS, *NO_EH_FRAME, "-g0"))

    def test_epilogues_with_no_rows(self):
        self.expect_every_stack(self.with_no_rows_for_epilogues(*NO_POINTERS))

    def test_frame_pointers_in_prologues_and_epilogues(self):
        self.expect_every_stack(self.build(SIGNED), copies=False)
        self.expect_every_stack(self.build(*NO_EH_FRAME, "-g0"), copies=False)
        self.expect_every_stack(self.with_no_rows_for_epilogues(), copies=False)

    def test_a_short_copy_gives_the_frames_that_it_holds(self):
        program = self.build(*NO_POINTERS)
        deepest = max(moments(program), key=lambda moment: len(moment.functions))
        recording = self.recorded(program, [deepest], most=32)
        self.assertRegex(self.run_pmux("report --folded", recording), r"^prog;large;saver;leaf ")
        self.assertRegex(self.said, "100.0% of 1 end early.*copy more of the stack")

    def test_missing_frame_pointers_are_told(self):
        program = self.build(*NO_POINTERS)
        chosen = [moment for moment in moments(program) if "saver" in moment.functions]
        recording = self.recorded(program, chosen, copies=False)
        self.assertEqual(self.quality(recording)["incomplete_chains"], len(chosen))
        self.assertIn("record with --call-graph dwarf", self.run_pmux("report", recording))

    def test_a_missing_program_is_told(self):
        program = self.build(*NO_POINTERS)
        recording = self.recorded(program, list(moments(program))[:5])
        program.path.unlink()
        self.assertEqual(self.quality(recording)["incomplete_chains"], 5)
        self.assertIn("some code has no file", self.run_pmux("report", recording))


class Views(StackCase):
    def setUp(self):
        """Three samples in leaf() by way of inlined functions, and one in each of two others."""
        self.program = self.build(*NO_POINTERS)
        at = {";".join(moment.functions): moment for moment in moments(self.program)}
        self.recording = self.recorded(self.program, [at["main;host;leaf"]] * 3 +
                                       [at["main;large;saver;leaf"], at["main;large"]])

    def tree(self, option):
        text = self.run_pmux(f"report {option}", self.recording)
        return [line.rstrip() for line in text.split("Call tree")[1].split("\n\n")[0].split("\n")]

    def test_folded_stacks_mark_inlined_functions(self):
        self.assertIn("prog;main;host;outer_[i];inner_[i];leaf 3\n",
                      self.run_pmux("report --folded", self.recording))
        self.assertIn("prog;main;host;leaf 3\n",
                      self.run_pmux("report --folded --no-inline", self.recording))
        self.assertEqual(self.run_pmux("report --folded -S inner", self.recording),
                         "prog;main;host;outer_[i];inner_[i];leaf 3\n")

    def test_script_gives_each_inlined_frame_its_line(self):
        self.assertEqual([(frame["sym"], frame.get("inlined"))
                          for frame in self.samples(self.recording)[0]["callchain"]],
                         [("leaf", None), ("inner", True), ("outer", True), ("host", None),
                          ("main", None)])
        inner, outer, host = (self.program.line(f"in {name}") for name in
                              ("inner", "outer", "host"))
        self.assertRegex(self.run_pmux("script -F +srcline", self.recording),
                         rf"inner \(inlined\) prog.c:{inner}\n.* outer \(inlined\) prog.c:{outer}\n"
                         rf".* host\+0x\w+ \(prog\) prog.c:{host}\n")

    def test_callers_may_be_inlined(self):
        (row,) = self.rows("report --callers -S leaf --sort sym", self.recording)
        self.assertEqual([(call["sym"], call["samples"]) for call in row["callers"]],
                         [("inner (inlined)", 3), ("saver", 1)])

    def test_a_sample_in_inlined_code_is_still_its_symbol_s(self):
        store = next(moment for moment in moments(self.program)
                     if moment.functions[-1] == "host"
                     and re.match(r"str x\d, ", moment.instruction))
        recording = self.recorded(self.program, [store])
        self.assertEqual(self.by("sym", recording, "--children"),
                         {"main": 0, "host": 1, "outer (inlined)": 0, "inner (inlined)": 0})

    def test_a_shortened_name_still_says_that_it_is_inlined(self):
        source = SOURCE.replace("inner", "inner_" + "long_" * 60)
        program = Program(self.folder / "prog", source, *NO_POINTERS)
        chosen = [moment for moment in moments(program) if "host" in moment.functions]
        self.assertRegex(self.run_pmux("report --children", self.recorded(program, chosen)),
                         r"inner_\w+\.\.\.\w+ \(inlined\)")

    def test_the_tree_from_the_top(self):
        self.assertEqual(self.tree("-g")[1:], """\
100.00%          prog
100.00%          main
 60.00%          |- host
 60.00%          |  outer (inlined)
 60.00%          |  inner (inlined)
 60.00%  60.00%  |  leaf
 40.00%  20.00%  `- large
 20.00%             saver
 20.00%  20.00%     leaf""".split("\n"))

    def test_the_inverted_tree(self):
        self.assertEqual(self.tree("-g inverted --no-inline")[1:], """\
100.00%  prog
 80.00%  |- leaf
 60.00%  |  |- host
 60.00%  |  |  main
 20.00%  |  `- saver
 20.00%  |     large
 20.00%  |     main
 20.00%  `- large
 20.00%     main""".split("\n"))
        self.assertEqual(self.tree("-g callee"), self.tree("-g inverted"))

    def test_the_tree_s_limit(self):
        lines = self.tree("-g 50 --no-inline")
        self.assertEqual([line.split()[-1] for line in lines[1:-1]],
                         ["prog", "main", "host", "leaf"])
        self.assertIn("calls below 50%", lines[-1])


# Its stack has a frame of variable size, frames of libc, and a signal's frame.
FOR_THE_HOST = """
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#define KEEP __attribute__((noipa))
KEEP void spin(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int left = 100000; left; left--);
}
KEEP void handler(int signal) { spin(); }
KEEP int compare(const void *a, const void *b) { raise(SIGUSR1); return 0; }
KEEP void order(int count) { int items[count]; qsort(items, 2, sizeof(*items), compare); }
int main(int argc, char **argv) { signal(SIGUSR1, handler); order(argc + 1); return 0; }
"""


class TheHost(Case):
    """On most hosts, this is x86-64."""

    def recorded(self, *flags):
        program, path = self.folder / "prog", self.folder / "perf.data"
        subprocess.run(["gcc", "-O2", "-fomit-frame-pointer", "-fno-optimize-sibling-calls", "-xc",
                        "-", "-o", program, *flags], input=FOR_THE_HOST, text=True, check=True)
        if subprocess.call(["perf", "record", "-qNB", "-e", "cpu-clock:u", "-c", "1000000",
                            "--call-graph", "dwarf,32768", "-o", path, program]):
            self.skipTest("[perf-events] perf may not sample on this host")
        return path

    def test_perf_s_own_recording(self):
        stacks = [line for line in self.run_pmux("report --folded", self.recorded()).splitlines()
                  if ";spin" in line]
        self.assertTrue(stacks)
        for stack in stacks:
            self.assertRegex(stack, r"^prog;_start;.+;main;order;.+;compare;.+;handler;spin[ ;]")

    def test_a_signal_s_frame_does_not_make_a_program_seem_stripped(self):
        path = self.recorded("-static")
        self.assertIn(";handler;spin", self.run_pmux("report --folded", path))
        self.assertEqual(self.quality(path)["stripped"], [])
