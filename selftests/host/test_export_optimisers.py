# SPDX-License-Identifier: GPL-2.0-only
"""The manual's way from a recording in the lab to a better program, with the real optimisers."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from synthetic.case import Case
from synthetic.program import WORKLOADS

sys.path.append(str(Path(__file__).resolve().parents[1]))

from vm.lab.parts import CHECKOUT, ENTER, LAB, part  # noqa: E402

MANUAL = CHECKOUT / "Documentation/optimising.md"
# What classify() calls, for every 11 numbers.
SHARES = {"usual": 8 / 11, "odd": 2 / 11, "rare": 1 / 11}
NUMBERS, PERIOD = 2000000, 1024
BUILDS, UNITS = ("pie", "no-pie"), ("spe", "brbe")


def in_tools(folder: Path, script: str) -> str:
    """Run shell lines with the optimisers, and with compilers for the build that folder names."""
    prelude = f"""PATH=$0/bin:$PATH
        gcc() {{ aarch64-linux-gnu-gcc -{folder.name} "$@"; }}
        clang() {{ clang-19 --target=aarch64-linux-gnu -Werror "$@"; }}\n"""
    done = subprocess.run([ENTER, "sh", "-ec", prelude + script, part("readers")], cwd=folder,
                          capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{script}\n{done.stdout}{done.stderr}")
    return done.stdout


def follow_manual(folder: Path, heading: str) -> str:
    section = MANUAL.read_text().split(f"\n## {heading}\n")[1]
    return in_tools(folder, section.split("```sh\n")[1].split("```")[0])


def in_guest(folder: Path, script: str) -> None:
    subprocess.run([LAB / "run", "--el2", "--dir", folder, "--",
                    f"set -e; insmod /armpmu_x.ko; {script}"],
                   stdout=subprocess.DEVNULL, check=True)


class Optimisers(Case):
    @classmethod
    def setUpClass(cls) -> None:
        """Only -b is given. It takes SPE until the module is told that firmware allows BRBE."""
        super().setUpClass()
        for build in BUILDS:
            (cls.folder / build).mkdir()
            shutil.copy(WORKLOADS / "triage.c", cls.folder / build)
            follow_manual(cls.folder / build, "Build")
        in_guest(cls.folder, f"""
            record() {{
                for build in {' '.join(BUILDS)}; do
                    pmux record -q -b -o $build/$1.data -- $build/triage $2
                done
            }}
            record spe 8
            echo brbe >/sys/module/armpmu_x/parameters/firmware_allows
            record brbe 2""")

    def exports(self, format: str) -> Iterator[tuple[Path, str]]:
        """Export each recording in turn, to the file that the manual names."""
        for folder in (self.folder / build for build in BUILDS):
            for unit in UNITS:
                self.run_pmux(f"export --format {format}", folder / f"{unit}.data",
                              "--binary", folder / "triage", "-o", folder / f"pmux.{format}.txt")
                self.assertEqual("SPE records single branches" in self.said, unit == "spe")
                yield folder, unit

    def calls(self, folder: Path, unit: str) -> dict[str, int]:
        """How often the recording has classify() call each function."""
        pairs = self.by("symbol_from,symbol_to", folder / f"{unit}.data", "--symfs", folder)
        return {name: pairs["classify", name] for name in SHARES}

    def assert_shares(self, counts: Mapping[str, int], what: object) -> None:
        """Within five standard deviations, or 3 points, since cycles choose the stacks."""
        total = sum(counts[name] for name in SHARES)
        self.assertGreater(total, 200, what)
        for name, share in SHARES.items():
            self.assertAlmostEqual(counts[name] / total, share, msg=(what, name, counts),
                                   delta=max(5 * (share * (1 - share) / total)**0.5, 0.03))

    def test_bolt_has_each_call_and_both_sides_of_each_branch(self) -> None:
        for folder, unit in self.exports("bolt"):
            said = in_tools(folder, "perf2bolt triage --pa -p pmux.bolt.txt -o pmux.fdata")
            self.assertIn("traces mismatching disassembled function contents: 0 ", said)
            calls, ways = Counter[str](), dict[str, list[int]]()
            for source, target, count in re.findall(r"^1 classify (\w+) 1 (\S+) \w+ \d+ (\d+)$",
                                                    (folder / "pmux.fdata").read_text(), re.M):
                calls[target] += int(count)
                if target == "classify":
                    ways.setdefault(source, []).append(int(count))
            self.assertEqual({name: calls[name] for name in SHARES}, self.calls(folder, unit))
            self.assert_shares(calls, (folder, unit))
            # The first test sets rare() apart, and the second odd() from usual().
            (rare, _), (odd, usual) = sorted(sorted(way) for way in ways.values() if len(way) == 2)
            self.assert_shares({"rare": rare, "odd": odd, "usual": usual}, (folder, unit))

    def taken_for_each_number(self, path: Path) -> float:
        taken = sum("NOT-TAKEN" not in sample["events"] for sample in self.samples(path))
        return taken * PERIOD / NUMBERS

    def test_bolt_s_program_does_the_same_with_fewer_taken_branches(self) -> None:
        """In 11 numbers the program takes 83 branches, and 61 with its usual path straight."""
        expected = {"pie/triage": 83 / 11}
        for folder, unit in self.exports("bolt"):
            follow_manual(folder, "BOLT")
            (folder / "triage.bolt").rename(folder / f"from-{unit}")
            expected[f"{folder.name}/from-{unit}"] = 61 / 11
        in_guest(self.folder, f"""for program in {' '.join(expected)}; do
            pmux record -q -e arm_spe/branch_filter,period={PERIOD},jitter/u -o $program.taken \
                -- $program >$program.sum; done""")
        self.assertEqual(len({(self.folder / f"{name}.sum").read_text() for name in expected}), 1)
        for name, taken in expected.items():
            self.assertAlmostEqual(self.taken_for_each_number(self.folder / f"{name}.taken"), taken,
                                   delta=0.4, msg=name)

    def check_functions(self, text: str, folder: Path, unit: str, heading: str) -> None:
        """Check a listing, in which each function has a heading and then a count for each line."""
        found = {}
        for name, total, entries, body in re.findall(heading + r"\n((?: .*\n)+)", text, re.M):
            lines = map(int, re.findall(r"^ +[\d.]+: (\d+)", body, re.M))
            found[name] = int(total), int(entries), max(lines)
        ranked = sorted(found, key=lambda name: -found[name][0])
        self.assertEqual([name for name in ranked if name != "main"][:4], ["classify", *SHARES])
        self.assertEqual({name: found[name][1] for name in SHARES}, self.calls(folder, unit))
        self.assert_shares({name: found[name][2] for name in SHARES}, (folder, unit))

    def test_llvm_profgen_and_clang(self) -> None:
        for folder, unit in self.exports("llvm"):
            follow_manual(folder, "clang")
            text = in_tools(folder, "llvm-profdata merge --sample --text pmux.prof -o -")
            self.check_functions(text, folder, unit, r"^(\w+):(\d+):(\d+)")
            code = in_tools(folder, "clang -O2 -g -fprofile-sample-use=pmux.prof -S -emit-llvm "
                                    "-o - triage.c")
            entries = dict(re.findall(r'(!\d+) = !{!"function_entry_count", i64 (\d+)', code))
            self.assert_shares({name: int(entries[node]) for name, node in
                                re.findall(r"^define .*@(\w+)\(.* !prof (!\d+)", code, re.M)}, unit)

    def test_llvm_profgen_makes_the_same_of_perf_s_listing(self) -> None:
        for folder, unit in self.exports("llvm"):
            if unit != "brbe":
                continue
            listing = self.perf("script", folder / "brbe.data", "-F", "ip,brstack",
                                "--show-mmap-events")
            # llvm-profgen would take an interrupt for one of the program's branches.
            listing = re.sub(r" (0x\w+/)?0xffff\w{12}/\S+", "", listing)
            (folder / "listing").write_text("".join(re.findall(r".*(?:MMAP|/0x).*\n", listing)))
            ours, theirs = (
                in_tools(folder, f"llvm-profgen --binary triage {source} --format text -o -")
                for source in ("--unsymbolized-profile pmux.llvm.txt", "--perfscript listing"))
            self.assertIn("\nusual:", ours)
            self.assertEqual(ours, theirs)

    def test_create_gcov(self) -> None:
        for folder, unit in self.exports("gcov"):
            follow_manual(folder, "gcc")
            text = in_tools(folder, "dump_gcov --gcov_version 2 pmux.afdo")
            self.check_functions(text, folder, unit, r"^(\w+) total:(\d+) head:(\d+)")
