# SPDX-License-Identifier: GPL-2.0-only
"""Call chains, branches, lines and instructions, in real arm64 programs."""

import csv

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import (BRANCH_STACK, CALLCHAIN, KERNEL_FRAMES, PID, REGS_USER,
                                USER_FRAMES, Recording)
from synthetic.program import WORKLOADS, Program

CALLS = """
#define KEEP __attribute__((noipa))
volatile int sink;
KEEP void leaf(void) { sink++; }
KEEP void left(void) { leaf(); sink++; }
KEEP void right(int n) { if (n) right(n - 1); leaf(); sink++; }
int main(void) { left(); right(2); return sink; }
"""
MISPREDICTED, PREDICTED, CALL, RETURN = 1, 2, 4 << 20, 6 << 20


class ProgramCase(Case):
    source = CALLS

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "prog", cls.source)

    def start(self):
        recording = Recording()
        recording.comm("prog")
        self.program.map_into(recording)
        return recording

    def call(self, caller, callee):
        return self.program.instruction(caller, rf"bl\t\w+ <{callee}>")


class Chains(ProgramCase):
    def chains(self):
        """As frame pointers give them: with no caller for the leaf, which has no frame."""
        recording, program = self.start(), self.program
        event = recording.event(CALLCHAIN | REGS_USER)
        in_left = self.call("left", "leaf") + 4
        by_left, by_right = self.call("main", "left") + 4, self.call("main", "right") + 4
        again = self.call("right", "right") + 4
        for count, link, chain in (
            (5, in_left, [program["leaf"], by_left]),
            (3, self.call("right", "leaf") + 4 | 0x2D << 48, [program["leaf"], again, by_right]),
            (2, in_left, [in_left, by_left]),
        ):
            for _ in range(count):
                recording.sample(event, chain[0], chain=[USER_FRAMES, *chain], link=link)
        return recording

    def test_folded_stacks_have_the_leaf_s_caller(self):
        self.assertEqual(self.run_pmux("report --folded", self.chains()).splitlines(), [
            "prog;main;left 2", "prog;main;left;leaf 5", "prog;main;right;right;leaf 3"])
        self.assertEqual(self.run_pmux("report --folded -S right", self.chains()),
                         "prog;main;right;right;leaf 3\n")
        self.assertEqual([frame["sym"] for frame in self.samples(self.chains())[0]["callchain"]],
                         ["leaf", "left", "main"])

    def test_self_and_total_count_recursion_once(self):
        rows = self.rows("report", self.chains())
        self.assertEqual([(row["sym"], row["samples"], row["total"]) for row in rows],
                         [("leaf", 8, 8), ("left", 2, 7), ("main", 0, 10), ("right", 0, 3)])
        self.assertEqual(list(self.by("sym", self.chains(), "--children")),
                         ["main", "leaf", "left", "right"])
        self.assertEqual(self.by("sym", self.chains(), "--no-children"), {"leaf": 8, "left": 2})

    def test_callers_and_callees(self):
        def calls(row, way):
            return {call["sym"]: call["samples"] for call in row[way]}

        rows = {row["sym"]: row for row in self.rows("report -g", self.chains())}
        self.assertEqual(calls(rows["leaf"], "callers"), {"left": 5, "right": 3})
        self.assertEqual(calls(rows["main"], "callees"), {"left": 7, "right": 3})
        self.assertEqual(calls(rows["right"], "callers"), {"main": 3, "right": 3})
        (row,) = self.rows("report -g --symbol left", self.chains())
        self.assertEqual((calls(row, "callers"), calls(row, "callees")), ({"main": 7}, {"leaf": 5}))
        self.assertRegex(self.run_pmux("report --callers -S leaf --sort sym", self.chains()),
                         r"leaf\n +called by +62.50% +5 +left\n +called by +37.50% +3 +right\n")

    def test_a_chain_runs_from_the_kernel_into_the_program(self):
        recording, text = self.start(), 0xFFFF800080000000
        recording.mmap("[kernel.kallsyms]_text", text, 0x1000, text, pid=-1)
        recording.attach("kallsyms", f"{text:x} T _text\n{text + 0x100:x} T el0_svc\n"
                         f"{text + 0x200:x} t sys_nap\n{text + 0x300:x} T _etext\n".encode())
        recording.sample(recording.event(CALLCHAIN), text + 0x204, chain=[
            KERNEL_FRAMES, text + 0x204, text + 0x200, USER_FRAMES, self.program["main"]])
        self.assertEqual(self.run_pmux("report --folded", recording),
                         "prog;main;el0_svc;sys_nap 1\n")


class Branches(ProgramCase):
    def test_stacks_are_ranked_by_source_and_target(self):
        recording, call = self.start(), self.call("left", "leaf")
        event, back = recording.event(BRANCH_STACK), self.program.instruction("leaf", "ret")
        for guess in MISPREDICTED, PREDICTED, PREDICTED, PREDICTED:
            recording.sample(event, call + 4, branches=[
                (back, call + 4, RETURN | guess | 7 << 4), (call, self.program["leaf"], CALL)])
        recording.sample(event, call, branches=[(call, self.program["leaf"], CALL)])
        self.assertEqual([(row["symbol_from"], row["symbol_to"], row["samples"],
                           row.get("mispredict_percent"))
                          for row in self.rows("report", recording)],
                         [("left", "leaf", 5, None), ("leaf", "left", 4, 25)])
        self.assertEqual(self.by("mispredict", recording), {None: 5, False: 3, True: 1})
        self.assertEqual(self.by("sym", recording), {"left": 5})
        self.assertRegex(self.run_pmux("script", recording),
                         r"\t\w+ leaf\+0x\w+ \(prog\) -> \w+ left\+0x\w+ \(prog\) "
                         r"ret cycles=7 MISPRED\n")

    def test_new_bits_in_an_entry_are_read(self):
        recording = self.start()
        spec, data_fault, kernel = 3 << 24, 15 << 20 | 1 << 26, 2 << 30
        recording.sample(recording.event(BRANCH_STACK), 4, branches=[
            (4, 8, PREDICTED | CALL | spec | kernel), (12, 16, data_fault | 1 << 63)])
        self.assertEqual(self.samples(recording)[0]["branches"], [
            {"from": "0x4", "to": "0x8", "type": "call", "mispredict": False},
            {"from": "0xc", "to": "0x10", "type": "fault_data"}])

    def test_spe_s_branches_are_ranked_alike(self):
        recording, call = self.start(), self.call("left", "leaf")
        recording.spe()
        recording.trace(spe.record(call, spe.LOAD, tid=PID) + b"".join(
            spe.record(call, b"\x4a\x08", tid=PID, target=self.program["leaf"], events=events)
            for events in (spe.RETIRED, spe.MISPREDICT)))
        self.assertEqual(self.by("symbol_from,symbol_to,branch_type", recording,
                                 value="mispredict_percent"), {("left", "leaf", "call"): 50})


class Annotation(ProgramCase):
    source = WORKLOADS / "lookup.c"

    def recording(self):
        recording = self.start()
        self.load = self.program.instruction("search", r"ldr\t.*lsl #3")
        self.toss = self.program.instruction("search", r"tbn?z\t")
        miss = spe.HIT | spe.L1_REFILL
        recording.spe()
        recording.trace(b"".join(
            [spe.record(self.load, spe.LOAD, tid=PID, latency=latency, events=events,
                        va=self.program["table"] + 80)
             for latency, events in ((4, spe.HIT), (96, miss), (100, miss),
                                     (200, miss | spe.LLC_MISS | spe.TLB_WALK))] +
            [spe.record(self.toss, spe.BRANCH, tid=PID, events=events)
             for events in (spe.RETIRED, spe.MISPREDICT)] +
            [spe.record(self.program["main"], tid=PID)]))
        return recording

    def test_the_hot_line_is_inlined(self):
        (function,) = self.answer("annotate search", self.recording())["functions"]
        hot, next_hottest = function["lines"]
        self.assertEqual((hot["line"], hot["samples"]), (self.program.line("the miss */"), 4))
        self.assertEqual(hot["inlined"],
                         f"fetch, inlined at lookup.c:{self.program.line('the call')}")
        self.assertTrue(hot["source"].startswith("return table[key % SLOTS];"))
        self.assertEqual(next_hottest["line"], self.program.line("the toss */"))
        self.assertEqual(self.by("srcline", self.recording())[f"lookup.c:{hot['line']}"], 4)
        self.assertEqual(self.by("symbol_daddr", self.recording(), command="mem report"),
                         {"table": 4})

    def test_each_instruction_has_its_rates(self):
        (function,) = self.answer("annotate SEARCH", self.recording())["functions"]
        rows = {int(row["address"], 16) + self.program.base: row
                for row in function["instructions"]}
        self.assertEqual(list(rows), list(range(self.program["search"], max(rows) + 4, 4)))
        self.assertRegex(rows[self.load]["instruction"], r"^ldr .*lsl #3")
        self.assertEqual([rows[self.load].get(key) for key in (
            "lat_mean", "l1_miss_percent", "llc_miss_percent", "tlb_miss_percent",
            "mispredict_percent")], [100, 75, 25, 25, None])
        self.assertEqual(rows[self.toss]["mispredict_percent"], 50)
        table = csv.DictReader(self.run_pmux("annotate --csv search",
                                             self.recording()).splitlines())
        self.assertEqual(sum(int(row["samples"]) for row in table), 6)

    def test_a_line_has_the_latency_of_its_missing_load(self):
        recording = self.recording()
        recording.trace(spe.record(self.load - 4, tid=PID, latency=3) * 200)
        (function,) = self.answer("annotate search", recording)["functions"]
        self.assertEqual([function["lines"][0][key] for key in ("samples", "lat_mean")], [204, 100])
        self.assertRegex(self.run_pmux("annotate --lines search", recording),
                         r"Latency \(cycles\).*\n.* 204 +100.0 +75.00%")

    def test_with_no_symbol_the_hottest_come_first(self):
        for options, expected in (("", ["search", "main"]), ("--rows 1", ["search"])):
            functions = self.answer(f"annotate {options}", self.recording())["functions"]
            self.assertEqual([function["sym"] for function in functions], expected)

    def test_report_goes_on_to_lines_and_instructions(self):
        lines = self.run_pmux("report --annotate", self.recording())
        self.assertRegex(lines, r"66.67% +4 .* return table")
        self.assertNotIn("ldr", lines)
        self.assertRegex(self.run_pmux("report --disassemble", self.recording()),
                         r"66.67% +4 .* ldr")
        report = self.answer("report --annotate --symbol main", self.recording())
        self.assertEqual([function["sym"] for function in report["functions"]], ["main"])

    def test_what_is_lacking_is_named(self):
        self.assertIn("Did you mean search?", self.refusal("annotate serch", self.recording()))
        self.assertIn("No disassembly: --objdump /none: No such file",
                      self.run_pmux("annotate search --objdump /none", self.recording()))
