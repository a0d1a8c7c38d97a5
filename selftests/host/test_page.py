# SPDX-License-Identifier: GPL-2.0-only
"""The web pages, used in headless Chromium. Their figures are compared with --json's."""

import json
import os
import random
import re
import signal
import subprocess
from itertools import accumulate

from synthetic import orders, spe, uncore
from synthetic.browser import SHIFT
from synthetic.page import PHONE, PageCase, number
from synthetic.perfdata import (BRANCH_STACK, CALLCHAIN, PERIOD, USER_FRAMES, Recording, padded,
                                words)
from synthetic.program import WORKLOADS, Program
from synthetic.windows import CYCLES, Windows

HOSTILE = "</script><b>x"
MS = 1_000_000
RUNNABLE = 1 << 14


def functions(folder, count):
    """A program whose functions, f0 and so on, are eight instructions each."""
    return Program(folder / "functions", "int main(void) { return 0; }\n" + "".join(
        f'asm(".type f{n}, %function; f{n}: .fill 8, 4, 0xd503201f; .size f{n}, 32");\n'
        for n in range(count)))


def add_stack(recording, program, event, stack, **more):
    """The stack is numbers of functions, from the outermost."""
    chain = [program[f"f{n}"] + 8 for n in reversed(stack)]
    recording.sample(event, chain[0], chain=[USER_FRAMES, *chain], **more)


def off_cpu_event(recording):
    event = recording.event(PERIOD | CALLCHAIN, config=10, type=1)
    recording.add(78, words(2, event.id) + padded("off-cpu"))
    return event


class ReportCase(PageCase):
    def assert_percent(self, text, value):
        self.assertAlmostEqual(number(text), value, delta=0.0101 if "<" in text else 0.00501)

    def assert_hot_spots(self, recording, *options, event=0):
        """Each row is that of a report with these options."""
        rows = self.answer("report --sort sym --children", recording,
                           *options)["events"][event]["rows"]
        shown = self.whole_table("#functions", "Function")
        self.assertEqual(set(shown), {row["sym"] for row in rows})
        for row in rows:
            self.assert_percent(shown[row["sym"]]["Self"], row["percent"])
            self.assert_percent(shown[row["sym"]]["Total"], row["total_percent"])
            self.assertEqual(number(shown[row["sym"]]["Samples"]), row["samples"])
        return rows


class Chains(ReportCase):
    """The process alpha has two threads in f0 to f9, and beta one in f10 to f19, for a second."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program, rng, recording = functions(cls.folder, 20), random.Random(1), Recording()
        events = [recording.event(PERIOD | CALLCHAIN, config=config) for config in (0, 1)]
        threads = (100, 100, "alpha"), (100, 101, "alpha"), (200, 200, "beta")
        for pid, tid, name in threads:
            recording.comm(name, pid, tid)
            cls.program.map_into(recording, pid=pid)
        for time in range(MS, 1000 * MS, MS // 2):
            (pid, tid, _), event = rng.choice(threads), rng.choice(events)
            first, late = 0 if pid == 100 else 10, time > 500 * MS
            stack = [first] + [first + rng.randrange(1, 5 + 5 * late)
                               for _ in range(rng.randrange(1, 3 + 2 * event.config))]
            add_stack(recording, cls.program, event, stack, time=time, pid=pid, tid=tid,
                      period=rng.randrange(500, 1500))
        cls.recording = cls.folder / "chains.data"
        cls.recording.write_bytes(recording.file())

    def setUp(self):
        self.open(self.recording)

    def test_it_needs_no_other_file(self):
        self.assertEqual(re.findall(r'\b(?:src|href)="[^#]|url\(|@import',
                                    (self.folder / "page.html").read_text()), [])

    def test_hot_spots_have_self_and_total_for_each_event(self):
        self.assert_hot_spots(self.recording)
        self.choose("Event", "instructions")
        self.assert_hot_spots(self.recording, event=1)

    def test_hot_spots_sort_and_filter(self):
        self.click("#functions th", "Total")
        self.assertEqual(self.table("#functions")[0]["Function"], "f0")
        self.click("#functions input")
        self.browser.call("Input.insertText", text="F19")
        self.assertEqual(list(self.table("#functions", "Function")), ["f19"])

    def test_a_drag_over_activity_selects_time(self):
        self.drag("#activity .plot", 0.205, 0.395)
        self.assertEqual(self.selection_options(), ["--time", "0.201000000,0.400999999"])
        rows = self.assert_hot_spots(self.recording, *self.selection_options())
        self.assertEqual(len(rows), 10)
        self.assertEqual(self.search("f9"), "No match.")
        report = self.answer("report --sort pid", self.recording, *self.selection_options())
        self.assertEqual({row["PID"]: number(row["Samples"]) for row in self.table("#threads")},
                         {str(row["pid"]): row["samples"] for row in report["events"][0]["rows"]})
        self.click(".chip")
        self.assert_hot_spots(self.recording)

    def test_the_keys_select_time_too(self):
        self.ask("() => document.querySelector('#activity .plot').focus()")
        self.browser.press("Home", "ArrowRight")
        self.assertRegex(self.text("#activity .readout"), "^10 ms to 20 ms")
        self.browser.press("ArrowRight", "ArrowRight", modifiers=SHIFT)
        self.assertEqual(self.selection_options(), ["--time", "0.011000000,0.040999999"])

    def test_a_process_a_thread_and_a_time_are_picked(self):
        self.click("#threads tr", "alpha")
        self.assert_hot_spots(self.recording, "--pid", "100")
        self.click("#threads tr", "101")
        self.assertEqual(self.chosen("Process or thread"), "alpha 101")
        self.drag("#activity .plot", 0.9, 0.3)
        self.assertEqual(self.selection_options()[:4], ["--pid", "100", "--tid", "101"])
        self.assert_hot_spots(self.recording, *self.selection_options())
        self.choose("Process or thread", "beta 200")
        self.assertEqual(set(re.findall(r"f(\d)\d", self.text("#activity .legend"))), {"1"})
        self.assertRegex(self.hover(0.5, 1), "^beta .* 100.00%")

    def test_a_filter_of_the_command_line_is_named(self):
        options = "--symbol", "f3,f13", "--time", "10%,90%"
        self.open(self.recording, *options)
        self.assertIn(" ".join(options), self.text(".banner"))
        self.assertEqual(len(self.assert_hot_spots(self.recording, *options)), 2)

    def test_a_row_leads_to_its_callers_and_callees(self):
        """f3 is recursive, and each sample counts once."""
        report = self.answer("report --sort sym --callers --callees", self.recording)
        (row,) = (row for row in report["events"][0]["rows"] if row["sym"] == "f3")
        self.click("#functions tr", "f3")
        for direction in "callers", "callees":
            shown = self.whole_table(f".{direction}", "Function")
            self.assertEqual(set(shown), {call["sym"] for call in row[direction]})
            for call in row[direction]:
                self.assert_percent(shown[call["sym"]]["Share"], call["percent"])
                self.assertEqual(number(shown[call["sym"]]["Samples"]), call["samples"])
        self.click(".callers .link", "f0")
        self.assertEqual(self.text("#functions .details:not([hidden]) code"), "f0")

    def test_a_search_keeps_to_the_zoom(self):
        self.assertRegex(self.search("f10"), r"^1 function matches: 3\d\.\d\d% of all\.$")
        self.assertGreater(self.lit(2), 0.25)
        self.zoom(0.1, 1)
        self.assertRegex(self.text(".found"), "^No match here")
        self.assertEqual([self.lit(depth) for depth in range(4)], [0] * 4)
        self.assertRegex(self.search("f0"), r"100\.00% of this zoom, 6\d\.\d\d% of all")
        self.assertGreater(self.lit(2), 0.99)

    def test_back_restores_the_chooser_and_the_views(self):
        self.choose("Event", "instructions")
        (self.folder / "other.html").write_text("<!DOCTYPE html>")
        self.browser.open(self.folder / "other.html")
        self.browser.back()
        self.assertEqual(self.chosen("Event"), "instructions")
        self.assert_hot_spots(self.recording, event=1)

    def test_search_and_zoom_last_through_a_change_of_event(self):
        self.zoom(0.9, 1)
        self.search("f10")
        self.choose("Event", "instructions")
        self.assertRegex(self.hover(0.01, 1), "^beta")
        self.assertRegex(self.text(".found"), "100.00% of this zoom")
        self.click("#flame button", "Reset zoom")
        self.assertRegex(self.hover(0.01, 1), "^alpha")

    def test_the_graph_inverts(self):
        hottest = self.answer("report --sort sym --callers", self.recording)["events"][0]["rows"][0]
        self.click("#flame button", "Inverted")
        self.assertRegex(self.hover(0.001, 1),
                         f"^{hottest['sym']} .* {hottest['percent']:.2f}%, {hottest['period']:,}")
        self.assertRegex(self.hover(0.001, 2), "^f0 ")
        self.assertRegex(self.hover(0.001, 3), "^alpha ")
        self.assertIn(f"{hottest['total_percent']:.2f}% of all", self.search(hottest["sym"]))

    def test_the_graph_is_one_tab_stop_and_focus_shows_what_hovering_does(self):
        hovered = self.hover(0.9, 2)
        self.browser.mouse("Moved", 0, 0)
        self.click("#flame button", "Top-down")
        self.browser.press("Tab", "Tab")
        self.assertEqual(self.ask("() => document.activeElement.className"), "frames")
        self.browser.press("ArrowDown", "ArrowRight", "ArrowDown")
        self.assertRegex(hovered, "^f10 in functions")
        self.assertEqual(self.text("#flame .readout"), hovered)
        self.browser.press("Enter")
        self.assertEqual(self.hover(0.01, 2), hovered)
        self.browser.press("Escape", "Tab")
        self.assertRegex(self.hover(0.01, 2), "^f0 ")
        self.assertEqual(self.ask("() => document.activeElement.closest('section').id"),
                         "functions")

    def test_the_controls_stay_in_view_of_a_deep_graph(self):
        recording = Recording()
        self.program.map_into(recording)
        add_stack(recording, self.program, recording.event(CALLCHAIN), [1, 2] * 60 + [3])
        self.open(recording, size=PHONE)
        self.ask("() => document.querySelector('.frames').focus()")
        self.browser.press(*["ArrowDown"] * 122)
        self.assertRegex(self.text("#flame .readout"), "^f3 ")
        covered = self.ask("""() => all('#flame input, #flame button, header select').filter(
            each => { const { x, y, width } = each.getBoundingClientRect();
                      return document.elementFromPoint(x + width / 2, y + 9) !== each; })""")
        self.assertEqual(covered, [])

    def test_what_was_not_recorded_is_not_measured(self):
        for section in "sharing", "latency", "branches", "waits", "fields", "metrics":
            self.assertIn("Not measured", self.text(f"#{section}"))
        self.assertNotIn("No contended", self.text("main"))

    def test_no_samples(self):
        self.open(self.recording, "--pid", "7")
        self.assertIn("There are no samples", self.text("main"))

    def test_time_off_the_cpu(self):
        recording = Recording()
        cycles, waits = recording.event(CALLCHAIN), off_cpu_event(recording)
        self.program.map_into(recording)
        add_stack(recording, self.program, cycles, [0, 1], time=MS)
        for time, (leaf, length, misc) in enumerate([(2, 300, 0), (2, 100, RUNNABLE), (3, 50, 0)]):
            add_stack(recording, self.program, waits, [0, leaf], time=(time + 2) * MS,
                      period=length * MS)
            record = recording.records.pop()
            recording.add(9, record[8:], 2 | misc)
        by_state = self.answer("report --sort sym,state", recording)["events"][1]["rows"]
        self.assertEqual({(row["sym"], row["state"]): row["period"] // MS for row in by_state
                          if row["period"]},
                         {("f2", "blocked"): 300, ("f2", "runnable"): 100, ("f3", "blocked"): 50})
        self.open(recording)
        self.assertEqual([list(row.values())[1:4] for row in self.table("#waits")],
                         [["f2 ← f0", "300 ms", "100 ms"], ["f3 ← f0", "50 ms", "0"]])
        self.assertEqual(self.ask("""() => all('#threads .scroll').map(
            table => table.scrollWidth - table.clientWidth)"""), [0])
        self.click("#waits button", "Show as a flame graph")
        self.assertRegex(self.hover(0.1, 3), "^f2 .* 400 ms.* blocked 300 ms, runnable 100 ms")
        self.assertEqual(self.table("#functions", "Function")["f0"]["Blocked"], "350 ms")
        self.drag("#activity .plot", 0.9, 0.999)
        self.assertEqual([row["Blocked"] for row in self.table("#waits")], ["50 ms"])

    def test_branches_by_source_and_target(self):
        recording, rng = Recording(), random.Random(2)
        event = recording.event(BRANCH_STACK)
        self.program.map_into(recording)
        for time in range(1, 200):
            ends = [[self.program[f"f{rng.randrange(2 + time // 100)}"] for _ in "ab"]
                    for _ in range(8)]
            recording.sample(event, ends[0][1], time=time * MS, branches=[
                (source, target, 1 if rng.random() < 0.2 else 2) for source, target in ends])
        self.open(recording)
        for pairs in 9, 4:
            options = self.selection_options() if pairs == 4 else []
            rows = self.rows("report --sort symbol_from,symbol_to", recording, *options)
            shown = {(row["From"], row["To"]): row for row in self.whole_table("#branches")}
            self.assertEqual((len(shown), len(rows)), (pairs, pairs))
            for row in rows:
                cells = shown[row["symbol_from"], row["symbol_to"]]
                self.assertEqual((number(cells["Branches"]), number(cells["Mispredicts"])),
                                 (row["samples"], row["mispredicted"]))
                self.assert_percent(cells["Mispredict rate"], row["mispredict_percent"])
            self.drag("#activity .plot", 0.1, 0.4)
        self.click("#branches tbody tr")
        self.assertEqual(self.table("#branches .details")[0]["Share"], "100.00%")


class Memory(ReportCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "counters", WORKLOADS / "counters.c")

    def contended(self):
        """produce() has 60 samples and consume() 20, on one line. A thread's name is markup."""
        recording = Recording(spe.N1)
        recording.spe()
        self.program.map_into(recording)
        for cpu, (function, comm, turns) in enumerate((("produce", HOSTILE, 30),
                                                       ("consume", "consumer", 10))):
            recording.comm(comm, tid=101 + cpu)
            load, store = (self.program.instruction(function, name + r"\tx\d+, \[x\d+\]")
                           for name in ("ldr", "str"))
            common = {"tid": 101 + cpu, "va": self.program["packed"] + 8 * cpu,
                      "events": spe.HIT | spe.L1_REFILL}
            recording.trace(b"".join(
                spe.record(load, spe.LOAD, source=spe.PEER, time=10 * turn + 10, latency=80 + turn,
                           **common) +
                spe.record(store, spe.STORE, time=10 * turn + 11, latency=20, **common)
                for turn in range(turns)), cpu)
        return recording

    def assert_memory_views(self, recording, *options):
        self.assertEqual(
            {row["Data source"]: [number(row[title]) for title in
                                  ("Samples", "Median (cycles)", "P99 (cycles)")]
             for row in self.table("#latency")},
            {row["hw_dsrc"]: [row["samples"], row["lat_median"], row["lat_p99"]]
             for row in self.rows("mem report --sort hw_dsrc", recording, *options)})
        (line,), (shown,) = self.answer("c2c", recording, *options)["lines"], self.table("#sharing")
        self.assertEqual([number(shown[title]) for title in ("Loads", "Stores", "From peer")],
                         [line["loads"], line["stores"], line["peer_loads"]])
        self.assertEqual({row["Function"]: number(row["L1 misses"])
                          for row in self.table("#functions")}, self.by("sym", recording, *options))

    def test_latency_misses_and_sharing_follow_the_selection(self):
        recording = self.contended()
        self.open(recording)
        for word in "false sharing", "packed.produced", "packed.consumed":
            self.assertIn(word, self.text("#sharing"))
        self.assertIn("SPE records80", self.text("#quality"))
        self.assert_memory_views(recording)
        self.drag("#activity .plot", 0.1, 0.6)
        self.assert_memory_views(recording, *self.selection_options())
        self.click("#threads tr", "consumer")
        self.assert_memory_views(recording, *self.selection_options())
        self.assertNotIn("packed.produced", self.text("#sharing .details"))

    def test_memory_samples_with_no_contention_say_so(self):
        recording = Recording()
        recording.spe()
        recording.trace(spe.record(4096, spe.LOAD, va=8192, source=spe.L1, events=spe.HIT))
        self.open(recording)
        self.assertIn("No contended cache line was found", self.text("#sharing"))
        self.assertIn("The samples have no times", self.text("#activity"))

    def test_names_stay_text(self):
        self.open(self.contended())
        self.assertRegex(self.hover(0.1, 1), f"^{HOSTILE} ")
        self.assertIn(HOSTILE, self.table("#threads", "Thread"))
        self.open(self.contended(), "--comm", HOSTILE)
        self.assertIn(HOSTILE, self.text(".banner"))
        self.assertEqual(self.ask("() => all('b').filter(b => b.textContent[0] === 'x').length"), 0)

    def test_a_line_has_the_latency_of_its_load(self):
        program = Program(self.folder / "lookup", WORKLOADS / "lookup.c")
        load, recording = program.instruction("search", r"ldr\t.*lsl #3"), Recording()
        recording.spe()
        program.map_into(recording)
        recording.trace(10 * (spe.record(load - 4, tid=100, latency=2) + spe.record(
            load, spe.LOAD, tid=100, latency=182, events=spe.HIT | spe.L1_REFILL)))
        self.open(recording)
        self.click("#functions tr", "search")
        (line,) = self.table(".lines")
        self.assertEqual([line[title] for title in ("Samples", "Latency (cycles)", "L1 misses",
                                                    "L1 rate")], ["20", "182.0", "10", "100.00%"])
        self.assertIn("/* the miss */", line["Source"])

    def test_an_inlined_line_says_where_it_was_inlined(self):
        program = Program(self.folder / "inner", "volatile int v;\n"
                          "static inline __attribute__((always_inline)) void set(void) { v = 1; }\n"
                          "int main(void) { set(); }\n")
        self.open(program.sampled(program.instruction("main", r"str\tw")))
        self.click("#functions tr", "main")
        self.assertEqual(self.table(".lines")[0]["Source"].partition("}")[2],
                         "  [set, inlined at inner.c:3]")

    def test_a_long_function_opens_at_its_hot_line(self):
        program = Program(self.folder / "long", "volatile int v;\nint main(void) {\n" + "".join(
            f"v = {n + 1};\n" for n in range(400)) + "}\n")
        stores = program.instructions("main", "str")
        self.open(program.sampled(*stores, *[stores[300]] * 9, *[stores[20]] * 5))
        self.click("#functions tr", "main")
        for line, store in ("long.c:303", stores[300]), ("long.c:23", stores[20]):
            if store == stores[20]:
                self.click(".lines tr", line)
            self.assertEqual(self.text(".lines .picked .text"), line)
            self.place(".listing")
            self.assertIn(hex(store - program.base), self.ask("""() => {
                const { x, y, height } = find('.listing', null).getBoundingClientRect();
                return document.elementFromPoint(x + 9, y + height / 2 + 5).closest('tr')
                    .textContent; }"""))

    def test_on_a_phone_each_row_shows_its_number_and_its_name(self):
        name = "a_function_whose_name_is_much_wider_than_the_screen_of_any_phone"
        program = Program(self.folder / "wide", f"void {name}(void) {{}} int main(void) {{}}")
        for recording in self.contended(), program.sampled(program[name]):
            self.open(recording, size=PHONE)
            self.click("#functions tbody tr")
            cells = self.ask("""() => all('tr.acts').map(row => [row.cells[0].textContent,
                row.cells[0].getBoundingClientRect().toJSON(),
                row.cells[1].getBoundingClientRect().left])""")
            self.assertGreater(len(cells), 2)
            for text, place, next_left in cells:
                self.assertRegex(text, r"^\d+\.\d\d%$")
                self.assertTrue(0 < place["left"] < next_left < PHONE[0] / 2, (place, next_left))
            self.assertLessEqual(self.ask("() => document.documentElement.scrollWidth"), PHONE[0])


class Structs(ReportCase):
    def assert_members(self, recording, *options):
        (struct,) = self.answer("annotate --type order", recording, *options)["types"]
        shown = self.table("#fields", "Struct")["struct order"]
        self.assert_percent(shown["Share"], struct["percent"])
        self.assertEqual([number(shown[title]) for title in ("Bytes", "In holes", "Samples")],
                         [struct["size"], struct["hole_bytes"], struct["samples"]])
        members = self.table("#fields .details")
        self.assertEqual(
            [[row["Member"], *(number(row[title] or "0") for title in
                               ("Offset", "Samples", "L1 misses", "Latency (cycles)"))]
             for row in members],
            [[row.get("field", "(hole)"), row["offset"], row.get("samples", 0),
              row.get("l1_misses", 0), round(row.get("lat_mean", 0), 1)]
             for row in struct["members"]])
        return {row["Member"]: row["Samples"] for row in members if row["Samples"]}

    def test_members_follow_the_selection(self):
        program = orders.program(self.folder)
        recording = orders.recording(program)
        recording.comm("other", tid=101)
        recording.trace(5 * spe.record(program.instruction("add_up", r"ldr\t\w+, \[x0, #72\]"),
                                       spe.LOAD, tid=101, va=orders.HEAP + 8 + 72, latency=9,
                                       events=spe.HIT), cpu=1)
        self.open(recording)
        self.assertEqual(self.assert_members(recording),
                         {"next": "20", "region": "40", "price": "35"})
        self.assertEqual(self.ask("() => all('.layout').map(line => line.textContent."
                                  "includes('price'))"), [False, True])
        self.assertNotIn("an object that starts one", self.text("#fields"))
        self.click("#threads tr", "other")
        self.assertEqual(self.assert_members(recording, "--tid", "101"), {"price": "5"})
        self.assertIn("as 0.00% of those sampled did", self.text("#fields"))


class Metrics(ReportCase):
    def assert_figures(self, recording, *options):
        """Each function's figures and margins are a report's. Returns the table."""
        rows = [row for row in self.rows("report --sort sym", recording, *options)
                if "metric:stalls" in row]
        shown = self.table("#metrics", "Function")
        self.assertEqual(list(shown), [row["sym"] for row in rows])
        for row in rows:
            cells = shown[row["sym"]]
            self.assert_percent(cells["Share"], row["percent"])
            self.assertEqual((number(cells["Windows"]), cells["Dropped"].split()),
                             (row["windows"],
                              ["doubtful"] * row["doubtful"] + [str(row["dropped_windows"])]))
            for name in "stalls", "rest", "ratio":
                value, margin = map(float, cells[name].split("±"))
                self.assertAlmostEqual(value, row[f"metric:{name}"], delta=0.0501)
                self.assertAlmostEqual(margin, row[f"margin:{name}"] + 0.05, delta=0.0501)
        return shown

    def test_top_down_follows_the_selection(self):
        """f0 stalls for 25% and later for 75%. f1 strays, and f2 has too few windows."""
        recording, rng = Windows(), random.Random(4)
        recording.metric("stalls", "100 * stall / cpu_cycles", [0, CYCLES], level=1)
        recording.metric("rest", "100 - max(0, 100 * stall / cpu_cycles)", [0, CYCLES], level=1)
        recording.metric("ratio", "-1.5e2 * min(stall, other) / other", [0, 1])
        recording.metric(HOSTILE, "absent", [2], unsure=1)
        for turn in range(120):
            stalls = 100 + 200 * (turn >= 60) + rng.randint(-40, 40)
            recording.window(0, {0: stalls, 1: 380}, period=rng.randint(4, 6) << 20)
            recording.window(1, {0: stalls // 2, 1: 390, 2: 0}, returns=min(turn % 4, 1))
        recording.window(2, {0: 1}, times=5)
        self.open(recording)
        self.assertEqual(list(self.assert_figures(recording)), ["f0", "f1"])
        self.assertEqual(self.table("#functions")[0]["Samples"], "120")
        self.assertIn(f"{HOSTILE} has no figures: absent counted nothing", self.text("#metrics"))
        self.drag("#activity .plot", 0.51, 0.9)
        shown = self.assert_figures(recording, *self.selection_options())
        self.assertRegex(shown["f0"]["stalls"], r"^7[3-6]\.")
        self.assertRegex(self.text(".findings"), r"Top-down of f07\d\.\d%stalls")
        self.drag("#activity .plot", 0.1, 0.13)
        self.assertIn("No function has enough windows", self.text("#metrics"))

    def test_a_deeper_level_is_in_percent_of_its_parent(self):
        recording = Windows()
        recording.metric("stalls", "100 * stall / cpu_cycles", [0, CYCLES], level=1)
        recording.metric("memory", "100 * memory / stall", [1, 0], level=2)
        recording.window(0, {0: 40, 1: 30}, times=30)
        self.open(recording)
        self.assertRegex(self.table("#metrics")[0]["memory"], r"^75\.0 ")
        self.assertIn("in percent of its parent", self.text("#metrics"))

    def test_an_estimate_has_the_margins_of_the_windows_that_the_page_kept(self):
        """200 events share the room, so few windows are kept. f0 has half of them."""
        recording, rng = Windows(), random.Random(5)
        recording.metric("stalls", "100 * stall / cpu_cycles", [0, CYCLES], level=1)
        recording.metric("never", "100 * never / cpu_cycles", [1, CYCLES])
        for config in range(199):
            recording.sample(recording.event(config=config, type=4), 4096, time=1000)
        for turn in range(16000):
            recording.window(turn % 2 and 1 + turn // 2 % 99, {0: rng.randrange(200), 1: 0})
        self.open(recording)
        self.assertEqual(len(self.whole_table("#metrics")), 100)
        self.drag("#activity .plot", 0.2, 0.7)
        self.assertEqual(self.text("#metrics .badge"), "estimated")
        (shown,) = self.table("#metrics")
        report = self.answer("report --sort sym", recording, *self.selection_options())
        exact = report["events"][0]["rows"][0]
        value, margin = map(float, shown["stalls"].split("±"))
        self.assertEqual((shown["Function"], shown["Dropped"].strip()), ("f0", "0"))
        self.assertGreater(margin, 2 * exact["margin:stalls"])
        self.assertAlmostEqual(value, exact["metric:stalls"], delta=2 * margin)


class Large(ReportCase):
    """Events share a page's room, so with many events a small recording has to be coarsened."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = functions(cls.folder, 600)

    def recording(self, idle_events):
        """Stacks with a long tail. Thread 102 is quiet, and one of 100's samples is heavy."""
        recording, rng = Recording(), random.Random(3)
        event, *others = (recording.event(PERIOD | CALLCHAIN, config=n, type=4)
                          for n in range(1 + idle_events))
        self.program.map_into(recording)
        for tid in 100, 101, 102:
            recording.comm("server", tid=tid)
        for other in others:
            add_stack(recording, self.program, other, [0], period=1)
        for time in range(20000):
            stack = [0] + [int(600 ** rng.random()) for _ in range(rng.randrange(1, 7))]
            add_stack(recording, self.program, event, stack, time=10 + time * 1000,
                      tid=102 if time % 200 == 1 else 100 + time % 2,
                      period=2_000_000 if time == 5000 else 1000)
        return self.save(recording)

    def assert_searches(self, rows):
        for row in rows[:5] + rows[5::25]:
            found = re.match(r"1 function matches: (\S+) of all", self.search(row["sym"]))
            self.assert_percent(found[1], row["total_percent"])

    def test_a_search_finds_the_total_of_each_hot_spot(self):
        recording = self.recording(0)
        self.open(recording)
        rows = self.assert_hot_spots(recording)
        self.assert_searches(rows)
        self.assertNotRegex(self.text("main"), "estimate|rare")
        self.assertEqual(self.ask("() => all('.badge').length"), 0)

        # f0 has no samples of its own, so the row under it has no gap: narrow frames are shown.
        self.search("")
        self.assertRegex(self.hover(0.99, 3), r"^\d+ narrow frames")
        self.assertGreater(min(opacity for *_, opacity in self.colours(3)[-300:-2]), 0)
        self.search(rows[-1]["sym"])
        self.assertTrue(any(self.lit(depth) for depth in range(3, 8)))
        self.click("#flame input")
        self.browser.press("Enter")
        self.assertIn("100.00% of this zoom", self.text(".found"))

    def test_a_coarse_page_says_so_and_keeps_its_totals(self):
        recording = self.recording(49)
        self.open(recording, "--threads", "2")
        self.assertIn("more stacks than a page holds", self.text("#flame"))
        self.assertNotIn("estimated", self.text("#functions"))
        self.assert_searches(self.assert_hot_spots(recording))

        self.choose("Process or thread", "server 100")
        self.assertEqual(self.text("#functions .badge"), "estimated")
        shown = self.whole_table("#functions", "Function")
        report = self.answer("report --sort sym --rows 5", recording, "--tid", "100")
        for row in report["events"][0]["rows"]:
            # Some 3,000 samples are kept, so a standard error is under 0.6 points.
            self.assertAlmostEqual(number(shown[row["sym"]]["Self"]), row["percent"], delta=3)

        self.choose("Process or thread", "server 102")
        rows = self.answer("report --sort sym", recording, "--tid", "102")["events"][0]["rows"]
        self.assertEqual({row["Function"]: number(row["Samples"])
                          for row in self.whole_table("#functions") if row["Samples"] != "0"},
                         {row["sym"]: row["samples"] for row in rows if row["samples"]})

    def test_threads_past_the_limit_are_gathered(self):
        recording = Recording()
        event = recording.event()
        for tid in [*range(100, 2100)] * 2 + [*range(3000, 3100)]:
            recording.sample(event, 4096, pid=tid if tid >= 3050 else 100, tid=tid)
        self.open(recording)
        self.assertEqual([(row["PID"], row["Samples"]) for row in self.table("#threads")],
                         [("100", "4,050"), ("", "50")])
        self.click("#threads tr", "100")
        self.assertEqual(self.table("#threads")[0]["Thread"], "other threads")


class TimelineMetrics(PageCase, uncore.Machine):
    def plot(self, intervals):
        """A made-up cache's miss rate. Each interval is its accesses and its misses."""
        self.pmu("arm_dsu_0", uncore.DSU)
        for code, counts in zip((0x2b, 0x2a), zip(*intervals)):
            self.event("arm_dsu_0", code, *accumulate(counts))
        self.pmux(f"stat -I 1 -n {len(intervals)} -m l3_miss_rate --html stat.html")
        self.show(self.folder / "stat.html")

    def rate(self):
        return self.text("#metrics .readout").split()[0]

    def assert_bars(self, **rates):
        self.ask("() => find('.plot', null).focus()")
        for key, rate in rates.items():
            self.browser.press(key)
            self.assertEqual(self.rate(), rate)

    def test_a_metric_is_that_of_the_summed_counts(self):
        self.plot([(990, 99), (10, 9), (0, 0)])
        self.assertEqual(self.rate(), "10.8%")
        self.assert_bars(Home="10%", ArrowRight="90%", End="no")

    def test_so_is_that_of_a_bar_of_several_intervals(self):
        self.plot([(990, 99), (10, 9), (300, 0), (100, 100)] * 501)
        self.assert_bars(Home="10.8%", ArrowRight="25%", End="25%")


class OtherCommands(PageCase):
    def pmux(self, *words, status=0):
        done = subprocess.run([os.environ["PMUX"], *words], cwd=self.folder, capture_output=True,
                              text=True, env=os.environ | {"HOME": str(self.folder)})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def test_a_diff_of_recordings(self):
        """f1 doubles, f2 stays, f3 halves and f4 is gone. The command's name changes too."""
        program = functions(self.folder, 5)
        for name, counts in ("old", (400, 400, 800, 400)), ("new", (800, 400, 400, 0)):
            recording = Recording()
            event = recording.event(CALLCHAIN)
            recording.comm(name)
            program.map_into(recording)
            for leaf, count in enumerate(counts, 1):
                for _ in range(count):
                    add_stack(recording, program, event, [0, leaf])
            (self.folder / name).write_bytes(recording.file())
        self.pmux("diff", "old", "new", "--html", "diff.html", "--fail-above", "50", status=3)
        self.show(self.folder / "diff.html")
        (event,) = json.loads(self.pmux("diff", "old", "new", "--json"))["events"]
        self.assertEqual([(row["Function"], number(row["Old"]), number(row["New"]),
                           row["Verdict"] != "within the noise") for row in self.table("#changes")],
                         [(row["sym"], row["old"], row["new"], row["significant"])
                          for row in event["rows"]])
        self.assertRegex(self.hover(0.3, 2), r"^f1 .* \+100\.0%, from 400,000 to 800,000")
        pixels = self.colours(2)
        more, same, less = (red - blue for red, _, blue, _ in
                            (pixels[int(len(pixels) * at)] for at in (0.3, 0.6, 0.9)))
        self.assertTrue(more > 60 and abs(same) < 20 and less < -60, (more, same, less))
        self.click("#flame button", "Old widths")
        self.assertRegex(self.hover(0.9, 2), r"^f4 .* -100\.0%")
        self.click("#flame button", "Inverted")
        self.assertRegex(self.hover(0.1, 1), r"^f3 .* -50\.0%, from 800,000 to 400,000")
        self.click("#flame button", "New widths")
        self.click("#changes .link", "f4")
        self.assertEqual(self.text(".found"), "1 function matches: 20.00% of all.")
        self.assertIn("choose one",
                      self.pmux("diff", "old", "new", "--html", "x", "--csv", status=2))

    def test_a_diff_of_counts(self):
        for name, count in ("old", 1000), ("new", 1500):
            (self.folder / name).write_text(json.dumps({"runs": 5, "metrics": [], "events": [
                {"name": HOSTILE, "count": count, "spread_percent": 1}]}))
        self.pmux("diff", "old", "new", "--html", "diff.html")
        self.show(self.folder / "diff.html")
        (row,) = self.table("#changes")
        self.assertEqual((row["Change"], row["Name"], row["Verdict"]), ("+50.0%", HOSTILE, "more"))

    def timeline(self, *words):
        """Each interval's count of duration_time, which needs no hardware."""
        self.pmux("stat", "-e", "duration_time", "--json", "-o", "lines", "--html", "stat.html",
                  *words)
        self.show(self.folder / "stat.html")
        return [json.loads(line)["events"][0]["count"]
                for line in (self.folder / "lines").read_text().splitlines()]

    def assert_time(self, nanoseconds):
        value, unit = self.text(".track .readout b").split()
        self.assertAlmostEqual(float(value) * {"s": 1e9, "ms": 1e6, "µs": 1e3}[unit] / nanoseconds,
                               1, delta=0.0006)

    def test_stat_plots_its_intervals(self):
        counts = self.timeline("-I", "10", "-n", "10")
        self.assertEqual(self.ask("() => find('.track', null).querySelector('path')"
                                  ".getAttribute('d').match(/M/g).length"), 10)
        self.assert_time(sum(counts))
        self.drag(".track .plot", 0.25, 0.55)
        self.assert_time(sum(counts[2:6]))
        place = self.place(".track .plot")
        self.browser.mouse("Moved", place["left"] + 0.75 * place["width"], place["top"] + 10)
        self.assert_time(counts[7])
        self.browser.mouse("Moved", 0, 0)
        self.assert_time(sum(counts[2:6]))

    def test_top_down_s_deeper_levels_name_their_parents(self):
        """This host has no such metrics, so the page is given those of a run in their place."""
        self.timeline("-I", "10", "-n", "1")
        tree = ("front", 1, 20), ("fetch", 2, 90), ("back", 1, 80), ("memory", 2, 50), ("l2", 3, 10)
        self.ask("""series => { document.body.replaceChildren();
            const points = [{ end: 1, elapsed: 1 }];
            statPage({ command: [] }, { points, intervals: 1, series }); }""",
                 [{"scope": "total", "name": name, "metric": True, "unit": "percent of cycles",
                   "level": level, "values": [value]} for name, level, value in tree])
        self.assertEqual(self.ask("() => all('.readout').map(each => each.textContent.trim())")[1:],
                         ["90% of front", "50% of back", "10% of memory"])

    def test_a_long_timeline_is_coarsened(self):
        counts = self.timeline("-I", "1", "-n", "2003")
        self.assertIn("a bar is 2 of them", self.text(".banner"))
        self.assert_time(sum(counts))
        self.ask("() => find('.plot', null).focus()")
        for keys, part in ([["Home", "ArrowRight"], counts[2:4]], [["End"], counts[2002:]]):
            self.browser.press(*keys)
            self.assert_time(sum(part))

    def test_stat_writes_its_page_after_ctrl_c(self):
        with subprocess.Popen([os.environ["PMUX"], "stat", "-q", "-e", "duration_time", "-I", "10",
                               "--json", "--html", "ended.html"], cwd=self.folder,
                              stdout=subprocess.PIPE) as stat:
            stat.stdout.readline()
            stat.send_signal(signal.SIGINT)
            stat.communicate()
        self.show(self.folder / "ended.html")
        self.assertEqual(self.text(".track h3"), "duration_time")

    def test_stat_refuses_before_it_runs(self):
        stat = "stat", "-e", "duration_time", "--html"
        self.assertIn("needs -I", self.pmux(*stat, "x", "touch", "ran", status=2))
        self.assertIn("cannot create 'no/x'",
                      self.pmux(*stat, "no/x", "-I", "10", "touch", "ran", status=1))
        self.assertFalse((self.folder / "ran").exists())
