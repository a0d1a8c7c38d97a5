# SPDX-License-Identifier: GPL-2.0-only
"""The runner and the shell tests' library let no failure pass for success."""

import itertools
import subprocess
import sys
import threading
import unittest
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS))

from runner import guests, skips, tap, task  # noqa: E402
from vm.lab.machine import KERNELS, Machine  # noqa: E402


def outcomes(output, status=0):
    return [result.outcome.value for result in tap.parse("test", output, status)]


def shell_test(body):
    script = f"""
        . '{TESTS}/board/lib/tap.sh'
        crash() {{ echo "$*"; sh -c 'ulimit -c 0; kill -SEGV $$'; }}
        one() {{ {body}; }}
        run_tests one"""
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    (outcome,) = outcomes(done.stdout, done.returncode)
    return outcome


class Tap(unittest.TestCase):
    def test_each_outcome(self):
        self.assertEqual(outcomes("1..3\nok 1 a\nnot ok 2 b\nok 3 c # SKIP no SPE\n", 1),
                         ["passed", "failed", "skipped"])

    def test_a_program_that_ends_badly_fails(self):
        self.assertEqual(outcomes(""), ["failed"])
        self.assertEqual(outcomes("1..2\nok 1 a\n"), ["passed", "failed"])
        self.assertEqual(outcomes("1..1\nok 1 a\n", 139), ["passed", "failed"])


class ShellTests(unittest.TestCase):
    def test_a_check_fails_when_its_command_does(self):
        for body in ('expect_eq "$(crash | count_lines x)" 0', 'expect_eq "$(false | wc -l)" 0',
                     'expect_match "$(crash right)" right', "expect_failure sorry crash sorry",
                     "cat <(crash)", 'echo "$(crash)"; skip spe "no SPE"'):
            with self.subTest(body):
                self.assertEqual(shell_test(body), "failed")

    def test_a_failure_that_is_expected_passes(self):
        for body in ('expect_eq "$(echo y | count_lines x)" 0', "expect_failure missing ls missing",
                     'expect_eq "$(yes | head -1)" y', "sleep 99 & kill $!; wait $! || true"):
            with self.subTest(body):
                self.assertEqual(shell_test(body), "passed")


class Skips(unittest.TestCase):
    def judged(self, reason, options):
        skip = tap.Result("test", tap.Outcome.SKIPPED, reason)
        return skips.judge(skip, Machine.parse(options)).outcome.value

    def test_a_skip_needs_a_lack(self):
        self.assertEqual(self.judged("[brbe] no BRBE", "--el2 --cpu n1"), "skipped")
        self.assertEqual(self.judged("[brbe] no BRBE", "--el2"), "failed")

    def test_words_excuse_nothing(self):
        self.assertEqual(self.judged("this CPU has no SPE", "--model no-spe"), "failed")
        self.assertEqual(self.judged("[perf] no perf to read SPE", "--model no-spe"), "failed")

    def test_only_a_switch_that_takes_the_unit_away_excuses(self):
        for switches, outcome in (("no-spe", "skipped"), ("spe-cpus=1", "skipped"),
                                  ("spe-cpus=2", "failed"), ("collisions", "failed")):
            self.assertEqual(self.judged("[spe] no SPE", f"--model {switches}"), outcome, switches)


class Plan(unittest.TestCase):
    def names(self, folder):
        return {path.name.removesuffix(".c") for path in (TESTS / folder).glob("*.[cs]*")}

    def test_leased_mode_gets_every_board_test(self):
        boots, _ = guests.plan(lambda name: True, False, None)
        leased = {name for machine in boots if not machine.direct for name in boots[machine]}
        self.assertLessEqual({"board/" + name for name in self.names("board")}, leased)

    def test_a_soak_has_every_pair(self):
        boots, _ = guests.plan(lambda name: name == "board/record.sh", True, None)
        both = (False, True)
        choices = {"kernel": KERNELS, "direct": both, "el2": both, "acpi": both}
        for one, other in itertools.combinations(choices, 2):
            self.assertEqual({(getattr(each, one), getattr(each, other)) for each in boots},
                             set(itertools.product(choices[one], choices[other])))

    def test_each_test_runs_or_is_counted_as_left_out(self):
        boots, left_out = guests.plan(lambda name: name.startswith("vm/"), False, None)
        run = {name for names in boots.values() for name in names}
        self.assertCountEqual([*run, *(result.name for result in left_out)],
                              ["vm/" + name for name in self.names("vm/tests")])

    def test_a_large_guest_has_the_cores_to_itself(self):
        both_small = threading.Barrier(2, timeout=600)
        order = []

        def small():
            both_small.wait()
            order.append("small")
            return []

        def large():
            order.append("large")
            return []

        tasks = [task.Task("a", small), task.Task("b", small), task.Task("c", large, cores=8)]
        with redirect_stdout(StringIO()):
            task.run_all(tasks, [], 3)
        self.assertEqual(order, ["small", "small", "large"])
