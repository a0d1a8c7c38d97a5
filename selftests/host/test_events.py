# SPDX-License-Identifier: GPL-2.0-only
"""list and man, the built-in tables against Arm's, and telemetry files as users save them."""

import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ARM = Path(os.environ["PMUX_SAMPLES"], "telemetry")
EXAMPLE = Path(__file__).parents[2] / "Documentation/examples/metrics.json"
CORES = {"n1": "n1", "n2-r0p2": "n2", "n2": "n2-r0p3", "n3": "n3", "v1": "v1", "v2": "v2",
         "v3": "v3"}
SETS = {"imix", "icache", "dcache", "itlb", "dtlb"}


def pmux(*words):
    return subprocess.run([os.environ["PMUX"], *words], capture_output=True, text=True)


def answer(*words):
    done = pmux(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def lower(entries):
    return {name.lower(): entry for name, entry in entries.items()}


def names(entries):
    return [entry["name"] for entry in entries]


def evaluate(formula, counts):
    tokens = formula.lower()
    assert re.fullmatch(r"[a-z0-9_+\-*/() ]+", tokens), formula
    return eval(tokens, {"__builtins__": {}}, counts)


@unittest.skipUnless(ARM.is_dir(), "[samples] see Documentation/lab.md")
class AgainstArm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cores = []
        for core, file in CORES.items():
            path = ARM / f"neoverse-{file}.json"
            cls.cores.append((core, answer("list", "--core", core), json.loads(path.read_text()),
                              path))

    def test_events_have_the_same_numbers(self):
        for core, ours, arm, _ in self.cores:
            self.assertEqual(
                {e["name"]: int(e["code"], 0) for e in ours["events"] if e["type"] == "core"},
                {name: int(e["code"], 0) for name, e in lower(arm["events"]).items()}, core)

    def test_formulas_give_the_same_values(self):
        dice = random.Random(1)
        for core, ours, arm, _ in self.cores:
            metrics = by_name(ours["metrics"])
            counts = {name: dice.uniform(1e6, 1e9) for name in lower(arm["events"])}
            for name, metric in lower(arm["metrics"]).items():
                self.assertAlmostEqual(evaluate(metrics[name]["formula"], counts)
                                       / evaluate(metric["formula"], counts), 1, 9, (core, name))
                self.assertEqual(metrics[name]["unit"], metric["units"], (core, name))

    def test_groups_have_the_same_members(self):
        for core, ours, arm, _ in self.cores:
            groups = by_name(ours["groups"])
            for name, group in lower(arm["groups"]["metrics"]).items():
                self.assertEqual(set(groups[name]["metrics"].split()), set(group["metrics"]),
                                 (core, name))

    def test_trees_have_the_same_branches(self):
        for core, _, arm, _ in self.cores:
            nodes = arm["methodologies"]["topdown_methodology"]["decision_tree"]["metrics"]
            ours = by_name(answer("man", "--core", core, *names(nodes))["entries"])
            for node in nodes:
                self.assertEqual(set(names(ours[node["name"]].get("next", []))),
                                 {name.lower() for name in node["next_items"]},
                                 (core, node["name"]))

    def test_the_midr_chooses_the_table(self):
        for core, ours, arm, _ in self.cores:
            product = {key: int(arm["product_configuration"][key], 0) for key in
                       ("implementer", "part_num", "major_revision", "minor_revision")}
            midr = (product["implementer"] << 24 | product["major_revision"] << 20 | 0xf << 16
                    | product["part_num"] << 4 | product["minor_revision"])
            self.assertEqual(answer("list", "--core", hex(midr)), ours, core)

    def test_the_descriptions_are_not_arms(self):
        for _, ours, arm, _ in self.cores:
            for kind in ("events", "metrics"):
                for name, entry in lower(arm[kind]).items():
                    self.assertNotEqual(by_name(ours[kind])[name]["description"],
                                        entry["description"])

    def test_arms_files_load(self):
        for core, _, arm, path in self.cores:
            loaded = answer("list", "--core", "common", "--telemetry", path)
            events, metrics = by_name(loaded["events"]), by_name(loaded["metrics"])
            for name, event in lower(arm["events"]).items():
                self.assertEqual(int(events[name]["code"], 0), int(event["code"], 0))
            for name, metric in lower(arm["metrics"]).items():
                self.assertEqual(metrics[name]["formula"], metric["formula"].lower(), core)


class ListAndMan(unittest.TestCase):
    def refused(self, words, *command):
        done = pmux(*command)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(words, done.stderr)

    def test_every_core_has_the_sets_and_can_explain_all_that_it_lists(self):
        for core in [*CORES, "common"]:
            listed = answer("list", "--core", core)
            self.assertLessEqual(SETS, set(names(listed["groups"])))
            wanted = names(listed["events"] + listed["metrics"] + listed["groups"])
            self.assertEqual(len(wanted), len(set(wanted)))
            entries = answer("man", "--core", core, *wanted)["entries"]
            self.assertEqual(len(entries), len(wanted))
            self.assertTrue(all(entry["description"] for entry in entries))

    def test_patterns(self):
        for pattern in ("L1D_CACHE_M", "l1d_cache_m*"):
            listed = answer("list", "--core", "V2", pattern)
            self.assertEqual(names(listed["metrics"]), ["l1d_cache_mpki", "l1d_cache_miss_ratio"])
            self.assertEqual(listed["events"] + listed["groups"], [])

    def test_verbose_adds_numbers_and_formulas(self):
        plain = pmux("list", "--core", "n1").stdout
        verbose = pmux("list", "-v", "--core", "n1").stdout
        for detail in (r"ld_spec +0x70 ", r"ipc .* inst_retired / cpu_cycles"):
            self.assertRegex(verbose, detail)
            self.assertNotRegex(plain, detail)

    def test_man_explains_each_kind(self):
        text = pmux("man", "neoverse-v2/LD_SPEC,v2/retiring", "n1/imix", "n1/r11").stdout
        for words in ("ld_spec: event (neoverse-v2)", "Number:  0x70", "retiring: metric",
                      "Formula: 100 * (op_retired / op_spec * (1 - stall_slot / (8 * cpu_cycles)))",
                      "If high,", "imix: group (neoverse-n1)", "cpu_cycles: event"):
            self.assertIn(words, text)

    def test_man_finds_what_only_other_cores_have(self):
        self.assertIn("stall_backend_tlb", pmux("man", "backend_mem_tlb_bound").stdout)
        self.refused("of neoverse-n1", "man", "n1/backend_mem_tlb_bound")

    def test_mistyped_names_get_the_nearest(self):
        self.refused("Did you mean ld_spec", "man", "ldspec")
        self.refused("Did you mean dcache", "list", "--core", "n1", "dcahce")
        self.refused("Did you mean instructions", "stat", "-e", "instrucions", "true")
        self.refused("not a built-in core: neoverse-n1,", "man", "v9/ipc")


class TelemetryFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name, "my.json")
        self.text = EXAMPLE.read_text()

    def load(self, data):
        self.path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return pmux("list", "--core", "n1", "--telemetry", self.path, "--json")

    def test_as_editors_save_it(self):
        clean = self.load(self.text).stdout
        self.assertIn("loads_per_store", names(json.loads(clean)["metrics"]))
        crlf = self.text.replace("\n", "\r\n")
        for text in (crlf, "\ufeff" + self.text, "\ufeff" + crlf, self.text.replace("\n", "\r"),
                     "\n\n" + self.text.replace("\n", " \n\n"),
                     self.text.replace('"formula"', '"Formula"').replace("LD_SPEC", "ld_Spec")):
            self.assertEqual(self.load(text).stdout, clean)

    def expect_mistake(self, bad, where, cause):
        for text in (bad, "\ufeff" + bad.replace("\n", "\r\n"), bad.replace("\n", "\r")):
            done = self.load(text)
            self.assertEqual((done.returncode, done.stdout), (1, ""), where)
            self.assertIn(f"my.json:{where}: ", done.stderr)
            self.assertIn(cause, done.stderr)

    def test_a_syntax_error_gets_its_line_and_cause(self):
        for right, wrong, cause in [('"per store",', '"per store",,', "not valid JSON"),
                                    ('"reads_per_cycle":', '"loads_per_store":', "duplicate")]:
            line = self.text[:self.text.index(right)].count("\n") + 1
            self.expect_mistake(self.text.replace(right, wrong), line, cause)

    def test_a_wrong_value_gets_its_path_and_cause(self):
        formula = "metrics.loads_per_store.formula"
        for right, wrong, path, cause in [
            ('"0x0066"', '"0x10066"', "events.READS.code", 'needs a "code"'),
            ("LD_SPEC / ST_SPEC", "LD_SPEC / / ST_SPEC", formula, "bad formula"),
            ("LD_SPEC / ST_SPEC", "LD_SPCE / ST_SPEC", formula, "mean ld_spec"),
            ("LD_SPEC / ST_SPEC", "1 / 2", formula, "names no event"),
            ('"ipc"]', '"ipcc"]', "groups.metrics.my_memory.metrics",
             "'ipcc', which is not a metric"),
            ('"my_memory"', '"my memory"', "groups.metrics.my memory", "a name is a letter"),
        ]:
            self.expect_mistake(self.text.replace(right, wrong), f" {path}", cause)

    def test_paths_in_the_other_sections(self):
        def topdown(roots, *nodes):
            return {"methodologies": {"topdown_methodology": {"decision_tree": {
                "root_nodes": roots, "metrics": [{"name": "ipc", "next_items": []}, *nodes]}}}}

        tree = "methodologies.topdown_methodology.decision_tree"
        for sections, path, cause in [
            ({"metrics": []}, "metrics", "expected an object"),
            ({"groups": {"mine": {}}}, "groups", "groups of metrics go in"),
            ({"product_configuration": {"implementer": 65, "part_num": "x"}},
             "product_configuration.part_num", "expected a number"),
            (topdown(["ipcc"]), f"{tree}.root_nodes", "not a metric"),
            (topdown(["ipc"], {"name": "ipcc"}), f"{tree}.metrics[1].name", "not a metric"),
            (topdown(["ipc"], {"name": "ipc"}), f"{tree}.metrics[1].next_items", "a list of"),
        ]:
            self.expect_mistake(json.dumps({"events": {}, **sections}), f" {path}", cause)

    def test_other_files_are_refused(self):
        many = {"events": {f"e{n}": {"code": n} for n in range(4097)}}
        for data, cause in [(self.text.encode("utf-16"), "save it as UTF-8"),
                            ("", "not valid JSON"), ("[1]", "not a telemetry file"),
                            ("[" * 100000, "depth"), (json.dumps(many), "at most 4096"),
                            (" " * (17 << 20), "the limit is 16 MiB")]:
            done = self.load(data)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_a_file_for_another_core_says_so(self):
        done = self.load(json.dumps({
            "product_configuration": {"product_name": "X\033[2J", "implementer": "0xc0",
                                      "part_num": "0xac3"},
            "events": {"mine": {"code": "0x123"}}}))
        self.assertIn(r"describes X\x1b[2J, not this core (neoverse-n1)", done.stderr)
        self.assertIn("mine", names(json.loads(done.stdout)["events"]))
