# SPDX-License-Identifier: GPL-2.0-only
"""Reports by type and field, on records whose figures are known."""

import csv

from synthetic import orders, spe
from synthetic.case import Case
from synthetic.perfdata import PID, Recording
from synthetic.program import WORKLOADS, Program, binutils

ORDER = "struct order"


def loads(program, *accesses):
    """A recording with a load for each pair of an instruction and a data address."""
    recording = Recording()
    recording.spe()
    recording.comm("prog")
    program.map_into(recording)
    recording.trace(b"".join(spe.record(pc, spe.LOAD, tid=PID, va=va) for pc, va in accesses))
    return recording


class Fields(Case):
    def fields(self, recording, keys="type,field", **more):
        return self.by(keys, recording, command="mem report", **more)

    def types(self, recording, *more):
        return self.answer("annotate", recording, *more)["types"]


class Orders(Fields):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = orders.program(cls.folder)
        cls.recording = orders.recording(cls.program)
        cls.total = f"struct (orders.c:{cls.program.line('static struct {')})"

    def test_samples_and_latency_by_field(self):
        self.assertEqual(self.fields(self.recording), {
            (ORDER, "next"): 20, (ORDER, "region"): 40, (ORDER, "price"): 30,
            (self.total, "revenue"): 10})
        self.assertEqual(self.fields(self.recording, value="weight"), {
            (ORDER, "next"): 80, (ORDER, "region"): 8000, (ORDER, "price"): 3060,
            (self.total, "revenue"): 40})

    def test_a_field_brings_its_type_and_has_perfs_name(self):
        row = self.rows("mem report --sort typeoff", self.recording)[0]
        self.assertEqual((row["type"], row["field"]), (ORDER, "region"))

    def test_the_address_names_the_element_of_a_global(self):
        self.assertEqual(self.fields(self.recording, "element"),
                         {None: 90, "totals[0].revenue": 1, "totals[2].revenue": 9})

    def test_an_address_that_the_type_cannot_have_gets_no_name(self):
        self.assertEqual(self.fields(orders.recording(self.program, orders.HEAP + 4), "type"),
                         {"[unknown]": 90, self.total: 10})

    def test_the_address_of_a_global_overrules_the_instruction(self):
        price = self.program.instruction("add_up", r"ldr\t\w+, \[x0, #72\]")
        self.assertEqual(self.fields(loads(self.program, (price, self.program["totals"] + 16))),
                         {(self.total, "orders"): 1})

    def test_layout_and_figures(self):
        (order,) = self.types(self.recording, "--type", "order")
        self.assertEqual([order[key] for key in ("type", "size", "hole_bytes", "samples", "percent",
                                                 "unknown_field", "line_aligned_percent")],
                         [ORDER, 128, 14, 90, 90, 0, 100])
        keys = "cache_line", "offset", "size", "field", "samples", "l1_misses", "lat_mean"
        self.assertEqual([tuple(map(row.get, keys)) for row in order["members"]], [
            (0, 0, 8, "next", 20, 0, 4), (0, 8, 1, "region", 40, 40, 200),
            (0, 9, 7, None, None, None, None), (0, 16, 8, "id", 0, 0, None),
            (0, 24, 40, "address", 0, 0, None), (1, 64, 1, "paid", 0, 0, None),
            (1, 65, 7, None, None, None, None), (1, 72, 8, "price", 30, 15, 102),
            (1, 80, 48, "note", 0, 0, None)])

    def test_the_drawing(self):
        text = self.run_pmux("annotate --type order", self.recording)
        self.assertRegex(text, r"(?s)cache line 0\n.* region\n +9 +7 +\(hole\)\n.*cache line 1\n"
                               r".* 30 +102\.0 +50\.00% [^\n]* price\n")
        self.assertNotIn("starts one", text)
        self.assertIn("as 0% of those sampled did", self.run_pmux(
            "annotate --type order", orders.recording(self.program, orders.HEAP + 16)))

    def test_csv(self):
        text = self.run_pmux("annotate --data-type --csv", self.recording)
        rows = csv.DictReader(text.splitlines())
        self.assertEqual([(row["type"], row["field"], row["samples"], row["stores"])
                          for row in rows if row["samples"] not in ("", "0")],
                         [(ORDER, "next", "20", "0"), (ORDER, "region", "40", "0"),
                          (ORDER, "price", "30", "0"), (self.total, "revenue", "10", "10")])

    def test_names_as_typed(self):
        for typed in "struct order", "Order", " order\r\n", "STRUCT ORDER", "struct  order":
            self.assertEqual([each["type"] for each in self.types(self.recording, "--type", typed)],
                             [ORDER], typed)
        self.assertEqual([each["samples"] for each in
                          self.types(self.recording, "--type", self.total)], [10])

    def test_mistakes(self):
        self.assertRegex(self.refusal("annotate --type ordre", self.recording),
                         "no struct or class named 'ordre' has samples.* order")
        self.assertIn("needs a name", self.refusal("annotate --type=", self.recording, status=2))
        self.assertIn("--symbol", self.refusal("annotate --type order add_up", self.recording,
                                               status=2))

    def test_the_default_report_points_to_fields(self):
        self.assertIn("--sort type,field", self.run_pmux("mem report", self.recording))
        self.assertNotIn("--sort", self.run_pmux("mem report --sort type", self.recording))

    def test_without_debug_information(self):
        for flag in "-g0", "-g1":
            program = Program(self.folder / flag[1:], WORKLOADS / "orders.c", "-g0", flag)
            recording = orders.recording(program)
            self.assertEqual(self.fields(recording, "type"), {"[unknown]": 100})
            self.assertIn("debug information", self.run_pmux("mem report --sort type", recording))
            self.assertIn("with -g", self.refusal("annotate --type order", recording))

    def test_a_separate_debug_file(self):
        program = Program(self.folder / "split", WORKLOADS / "orders.c")
        debug = self.folder / "split.debug"
        binutils("objcopy", "--only-keep-debug", program.path, debug)
        binutils("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program.path)
        self.assertEqual(self.fields(orders.recording(program)), self.fields(self.recording))


class Shapes(Fields):
    SOURCE = """
        struct span { int low, high; };
        typedef struct item_s {
            struct span span;
            unsigned kind : 3, colour : 9;
            union { long number; char *text; };
            char wide[50];
            long count;
            long more[];
        } item;
        #define READER(name, value) __attribute__((noipa)) long name(item *p) { return value; }
        READER(high, p->span.high) READER(number, p->number) READER(more, p->more[2])
        int main(void) { return 0; }
    """

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        program = Program(cls.folder / "shapes", cls.SOURCE)
        cls.recording = loads(program, *((program.instruction(name, "ldr"), orders.HEAP + offset)
                                         for name, offset in (("high", 4), ("number", 16),
                                                              ("more", 104))))

    def test_members_by_a_typedefs_name(self):
        (item,) = self.types(self.recording, "--type", "item")
        keys = "offset", "size", "bits", "field", "samples"
        self.assertEqual([tuple(map(row.get, keys)) for row in item["members"]], [
            (0, 4, None, "span.low", 0), (4, 4, None, "span.high", 1), (8, 1, 3, "kind", 0),
            (8, 2, 9, "colour", 0), (10, 6, None, None, None), (16, 8, None, "(number|text)", 1),
            (24, 50, None, "wide", 0), (74, 6, None, None, None), (80, 8, None, "count", 0),
            (88, 0, None, "more", 1)])
        self.assertIn("wide  // runs into line 1", self.run_pmux("annotate --type item",
                                                                 self.recording))

    def test_a_struct_inside_another_has_its_samples(self):
        (span,) = self.types(self.recording, "--type", "span")
        self.assertEqual([row["samples"] for row in span["members"]], [0, 1])
