# SPDX-License-Identifier: GPL-2.0-only
"""Documentation/json.md has each key that is printed, and no other. vm/manual_keys.sh does the same
for the tables that need the module."""

import io
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

from synthetic import orders, spe, uncore
from synthetic.perfdata import BRANCH_STACK, PID, Recording, string, words
from synthetic.program import WORKLOADS, Program, binutils
from synthetic.shop import ShopCase
from synthetic.windows import CYCLES, Windows

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.append(str(CHECKOUT / "selftests"))

from vm.tests.lib.json_keys import HOST, OWNERS, Reference  # noqa: E402

PAGE = CHECKOUT / "Documentation/json.md"
EARLY_N1 = 0x410FD0C0  # which has errata
RAW = 1 << 10
BITS = """
struct flags { int low : 3, high : 5; };
__attribute__((noipa)) int get(struct flags *flags) { return flags->high; }
int main(void) { return get(0); }
"""
PLATFORM = {
    "/sys/class": "dmi/id/bios_vendor dmi/id/bios_version dmi/id/bios_date dmi/id/sys_vendor "
                  "dmi/id/product_name dmi/id/board_name",
    "/sys/firmware": "devicetree/base/model devicetree/base/compatible "
                     "devicetree/base/psci/compatible",
    "/sys/devices": "soc0/soc_id soc0/revision system/node/online system/cpu/online "
                    "system/cpu/smt/active system/cpu/cpuidle/current_driver "
                    "system/cpu/cpu0/cpufreq/scaling_governor",
    "/sys/kernel/mm": "transparent_hugepage/enabled",
    "/sys/module": "armpmu_x/parameters/firmware_allows",
    "/proc/sys/kernel": "osrelease version tainted perf_event_max_sample_rate nmi_watchdog",
}


def help_of(*command):
    return subprocess.check_output([os.environ["PMUX"], *command, "--help"], text=True)


def sort_keys(*command):
    listed = help_of(*command).split("Sort keys:\n")[1].split("\n\n")[0]
    return re.sub(r"^  \w+|\(.*\)", "", listed, flags=re.M).split()


class Keys(ShopCase, uncore.Machine):
    def setUp(self):
        super().setUp()
        self.reference = Reference(PAGE)

    def hold(self, anchor, form, command, output):
        self.assertEqual(self.reference.undocumented(anchor, form, "", output), [], command)

    def read(self, anchor, command, recording, forms=("json", "csv")):
        for form in forms:
            self.hold(anchor, form, command, self.run_pmux(f"{command} --{form}", recording))

    def diff(self, *words):
        for form in "json", "csv":
            self.hold("diff", form, "diff", subprocess.check_output(
                [os.environ["PMUX"], "diff", f"--{form}", *words], text=True, cwd=self.folder,
                stderr=subprocess.DEVNULL))

    def operations(self):
        """SPE records with every packet, in a recording of pmux's with every loss."""
        program = orders.program(self.folder)
        recording = orders.recording(program)
        recording.midr = EARLY_N1
        recording.note(1, bytes(88))
        load, store = (program.instruction("add_up", name) for name in ("ldr", "str"))
        previous_target = struct.pack("<BQ", 0xB4, spe.code_address(load))
        for cpu, tid in enumerate((PID, None)):
            recording.trace(b"".join(previous_target + spe.record(
                pc, op, tid=tid, time=9, va=program["totals"] + 8 * cpu, pa=0x5000 + 8 * cpu,
                source=spe.PEER, latency=80, issue=2, xlat=1,
                events=spe.HIT | spe.L1_REFILL | spe.LLC_ACCESS)
                for pc, op in [(load, spe.LOAD), (store, spe.STORE)] * 10), cpu)
        recording.trace(spe.record(load, spe.BRANCH, tid=PID, target=store) + spe.record(load), 2)
        counts = words(1000, 9, 9, 0) * 4
        recording.note(5, bytes(16) + words(*[9] * 10) + counts + bytes(80) + words(1))
        recording.side(2, words(recording.tracking.id, 7), time=10)
        recording.exit(PID, 11)
        return recording

    def branches(self):
        recording = self.start()
        mispredicted_call = 1 | 7 << 4 | 4 << 20
        recording.sample(recording.event(BRANCH_STACK), self.divide,
                         branches=[(self.callers[0] - 4, self.program["price"], mispredicted_call)])
        return recording

    def with_header(self):
        out = io.BytesIO()
        self.chains().write(out, more_features={
            3: string("host"), 4: string("6.12"), 5: string("6.12"),
            11: struct.pack("<I", 1) + string("perf")})
        return out.getvalue()

    def with_unused_parts(self):
        recording = Recording()
        event = recording.event(RAW)
        recording.add(9, words(event.id, 0x1000, PID | PID << 32, 10, 0, 4 | 7 << 32), 2)
        recording.add(16, bytes(40))
        return recording

    def stripped(self):
        program = Program(self.folder / "stripped", WORKLOADS / "split.c")
        binutils("strip", program.path)
        return program.sampled(program["hot_90"])

    def windows(self):
        recording = Windows()
        recording.metric("ipc", "inst_retired / cpu_cycles", [0, CYCLES], level=1)
        recording.window(1, {0: 200}, times=40)
        return recording

    def bit_field(self):
        program = Program(self.folder / "bits", BITS)
        recording = program.sampled()
        recording.spe()
        recording.trace(spe.record(program.instruction("get", "ld"), spe.LOAD, tid=PID, va=0x8000))
        return recording

    def read_reports(self, operations):
        keys = sort_keys("mem", "report")
        for some in keys[:8], keys[8:16], keys[16:]:
            for recording in operations, self.save(self.waits()):
                self.read("reports", f"report --sort {','.join(some)}", recording)
                self.diff("--sort", ",".join(some), recording, recording)
        of_branches = ",".join(sorted(set(sort_keys("report")) - set(keys)))
        branches = self.save(self.branches())
        self.read("reports", f"report -b --sort {of_branches}", branches)
        self.diff("--sort", of_branches, branches, branches)
        self.read("reports", "mem report", operations)
        self.read("reports", "report --callers --callees --header --disassemble",
                  self.with_header(), ["json"])
        for recording in (self.chains(), self.group(), self.windows(), self.stripped(),
                          self.with_unused_parts()):
            self.read("reports", "report", recording)

    def read_the_rest(self, operations):
        for recording in operations, self.chains():
            self.read("annotate", "annotate", recording)
            self.read("annotate", "annotate --lines", recording)
        for recording in operations, self.bit_field():
            self.read("annotate", "annotate --data-type", recording)
        self.read("c2c", "c2c", operations)
        self.read("script", "script --incidents", operations, ["json"])
        for recording in operations, self.chains(), self.group(), self.branches(), self.waits():
            self.read("script", "script", recording)

    def count_the_uncore(self):
        scaled = {"events/cycles.scale": "0.5", "events/cycles.unit": "pairs"}
        self.pmu("arm_dsu_0", uncore.DSU | scaled)
        for name in "arm_dmc620_1", "arm_dmc620_2":
            self.pmu(name, uncore.DMC)
            self.event(name, (0, 0, uncore.RDWR), 100)
        self.event("arm_dsu_0", 0x11, 100)
        line = "stat --json -r 2 -m ddr_bw -e arm_dsu/cycles/ -- true"
        self.write("counts", counts := self.pmux(line))
        self.hold("stat---json", "json", line, counts)
        self.diff("counts", "counts")
        self.write("devices/ARMHC600:00/modalias", "acpi:ARMHC600:")
        self.hold("list", "json", "list", self.pmux("list --json"))

    def report_the_platform(self):
        self.MOUNTS = self.MOUNTS | {"made-up" + directory: directory for directory in PLATFORM}
        for directory, files in PLATFORM.items():
            for file in files.split():
                self.write(f"made-up{directory}/{file}", "0")
        self.hold("board-report", "json", "board-report", self.pmux("board-report -o -"))

    def test_both_directions(self):
        operations = self.saved_as("operations", self.operations())
        self.read_reports(operations)
        self.read_the_rest(operations)
        self.count_the_uncore()
        self.report_the_platform()
        self.assertEqual(self.reference.unprinted(HOST), [])

    def test_a_key_in_the_wrong_place_is_found(self):
        self.assertEqual(self.reference.undocumented("script", "json", "", """\
            {"pc": 1, "counts": {"any": 1}, "callchain": [{"cpu": 1}], "events": 1, "new": []}
            """.strip()), ["callchain[].cpu", "events", "new[]"])
        self.assertEqual(self.reference.undocumented("a-timeline", "csv", "cycles",
                                                     "time,cycles,new"), ["new"])
        self.assertEqual(self.reference.undocumented("script", "csv", "", "pc,state"), ["state"])

    def test_a_key_that_nothing_printed_is_found(self):
        self.reference.undocumented("version", "json", "", '{"pmux": "1"}')
        self.assertEqual([each for each in self.reference.unprinted("manual_keys.sh")
                          if "#version" in each],
                         ["json #version: armpmu_x"])

    def test_each_command_with_json_is_on_the_page(self):
        index = PAGE.read_text().split("\n## ")[0]
        for command in re.findall(r"^  ([a-z0-9-]+)  ", help_of(), re.M):
            if "--json" in help_of(command):
                self.assertRegex(index, f"`{command}[ `]")
        self.assertLessEqual(set(OWNERS), {anchor for anchor, _ in self.reference.tables})
