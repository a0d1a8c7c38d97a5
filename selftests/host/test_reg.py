# SPDX-License-Identifier: GPL-2.0-only
"""What test, reg, selftest and monitor do with no module."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "Documentation/examples"
LOADED = Path("/sys/module/armpmu_x").exists()


def pmux(*words, text=None):
    return subprocess.run([os.environ["PMUX"], *words], capture_output=True, text=True, input=text)


def answer(*words):
    done = pmux(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Decode(unittest.TestCase):
    def test_fields_of_an_n1(self):
        for name in ("PMSIDR_EL1", "pmsidr", "s3_0_c9_c9_7"):
            for value in ("0x26417", "156695", "0b100110010000010111"):
                [decoded] = answer("reg", "decode", name, value)
                self.assertEqual((decoded["name"], decoded["value"]), ("PMSIDR_EL1", "0x26417"))
                self.assertEqual({key: value for key, value in decoded["fields"].items() if value},
                                 {"FE": 1, "FT": 1, "FL": 1, "LDS": 1, "Interval": 4, "MaxSize": 6,
                                  "CountSize": 2})

    def test_pmceid_gives_names(self):
        def events(name, value):
            [decoded] = answer("reg", "decode", name, value)
            return [(event["code"], event.get("name")) for event in decoded["events"]]

        self.assertEqual(events("PMCEID0", "0x100020100"),
                         [("0x8", "inst_retired"), ("0x11", "cpu_cycles"),
                          ("0x4000", "sample_pop")])
        self.assertEqual(events("PMCEID1", "0x8000000000000002"),
                         [("0x21", "br_retired"), ("0x403f", None)])
        self.assertEqual(events("CLUSTERPMCEID0", "0x102020100"),
                         [("0x8", None), ("0x11", "cycles"), ("0x19", "bus_access")])
        self.assertEqual(events("CLUSTERPMCEID1", "0x800"), [("0x2b", "l3d_cache")])
        self.assertRegex(pmux("reg", "decode", "PMCEID1", "2").stdout, "event 0x21 +br_retired")

    def test_caches_and_affinity(self):
        for name, value, fields in [
                ("CTR", "0x8444c004",
                 {"IminLine": 4, "L1Ip": 3, "DminLine": 4, "ERG": 4, "CWG": 4}),
                ("CLIDR", "0x82000023", {"Ctype1": 3, "Ctype2": 4, "LoC": 2, "ICB": 2}),
                ("MPIDR", "0x181020300", {"Aff1": 3, "Aff2": 2, "MT": 1, "Aff3": 1})]:
            [decoded] = answer("reg", "decode", name, value)
            self.assertEqual({key: bits for key, bits in decoded["fields"].items() if bits}, fields)

    def test_bits_outside_any_field_are_shown(self):
        self.assertIn("other bits: 0x100", pmux("reg", "decode", "PMCR", "0x3141").stdout)

    def test_the_table_is_sound(self):
        registers = answer("reg", "list")
        for key in ("name", "encoding"):
            self.assertEqual(len({each[key] for each in registers}), len(registers))
        for register in registers:
            bits = [bit for field in register["fields"]
                    for bit in range(field["low"], field["high"] + 1)]
            self.assertEqual(bits, sorted(set(bits)), register["name"])
        self.assertEqual({each["unit"] for each in answer("reg", "list", "spe")}, {"SPE"})
        trapping = {each["name"] for each in registers if each["may_trap"]}
        self.assertLessEqual({"PMSNEVFR_EL1", "PMSDSFR_EL1",
                              *(each["name"] for each in answer("reg", "list", "brbe"))}, trapping)

    def test_mistakes(self):
        for words, cause in [(("decode", "PMSIRD", "1"), "Did you mean PMSIDR"),
                             (("decode", "PMCR", "12z"), "'12z' is not a number"),
                             (("write", "PMCR.N=1"), "PMCR_EL0.N is read-only"),
                             (("write", "PMCR.E=2"), "largest value is 0x1"),
                             (("write", "PMCR"), "a value is missing"),
                             (("read", "PMSWINC"), "write-only"),
                             (("raed", "PMCR"), "Did you mean read")]:
            done = pmux("reg", *words)
            self.assertEqual(done.returncode, 2, words)
            self.assertIn(cause, done.stderr)


class SavedDumps(unittest.TestCase):
    FIRST = "CPU  Register  Value\n0 PMCR_EL0 0x3040\n0 PMSIDR_EL1 0x26417\n0 CNTVCT_EL0 1\n"
    SECOND = "CPU  Register  Value\n0 PMCR_EL0 0x3041\n0 CNTVCT_EL0 2\n"

    def diff(self, first, second):
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "a"), Path(folder, "b")
            for path, text in zip(paths, (first, second)):
                path.write_bytes(text.encode())
            return pmux("reg", "diff", "--json", *paths)

    def test_as_editors_save_them(self):
        as_json = json.dumps([{"cpu": 0, "name": "PMCR_EL0", "value": "0x3041"}])
        for second in (self.SECOND, "\ufeff" + self.SECOND.replace("\n", "\r\n\r\n"),
                       self.SECOND.lower().replace(" ", ","), as_json):
            [diff] = json.loads(self.diff(self.FIRST, second).stdout)
            self.assertEqual(diff["registers"], [
                {"name": "PMSIDR_EL1", "first": "0x26417"},
                {"name": "PMCR_EL0", "first": "0x3040", "second": "0x3041",
                 "fields": {"E": [0, 1]}}])

    def test_a_bad_one_gets_its_line(self):
        done = self.diff(self.FIRST, self.SECOND + "0 PMCR_EL0\n")
        self.assertEqual(done.returncode, 1)
        self.assertIn("line 4: expected a CPU, a register and a value", done.stderr)


@unittest.skipIf(LOADED, "[unloaded-module] the module is loaded")
class NoModule(unittest.TestCase):
    def test_test_says_what_it_can(self):
        survey = answer("test")
        self.assertEqual(survey["module"], {"loaded": False})
        self.assertEqual(survey["kernel"]["release"], os.uname().release)
        self.assertIn(survey["problems"][0]["cure"], pmux("test").stdout)

    def test_other_commands_give_the_same_diagnosis(self):
        problem = answer("test")["problems"][0]
        commands = [("stat", "true"), ("reg", "dump"), ("selftest",), ("monitor",), ("discover",)]
        commands += [("reg", "run", path) for path in EXAMPLES.glob("*.reg")]
        for words in commands:
            done = pmux(*words)
            self.assertEqual((done.returncode, done.stdout), (1, ""), words)
            self.assertIn(f"{problem['cause']}\n  {problem['cure']}", done.stderr)

    def test_a_script_is_checked_first(self):
        done = pmux("reg", "run", "-", text="isb\n\nwrite PMCR.Q=1\n")
        self.assertIn("line 3: PMCR_EL0 has no field 'Q'", done.stderr)

    def test_a_mistyped_self_test(self):
        self.assertIn("Did you mean spe.discard", pmux("selftest", "spe.dicsard").stderr)
