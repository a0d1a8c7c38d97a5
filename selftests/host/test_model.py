# SPDX-License-Identifier: GPL-2.0-only
"""The model's rules and switches, tried by programs that run on it with no kernel."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

LAB = Path(__file__).resolve().parent.parent / "vm"
VIOLATION = 86
BUFFER = 0x48000000
LIMIT = BUFFER + 0x20000
SERVICE, DATA_LOST, COLLISION = 1 << 17, 1 << 19, 1 << 16

# "show" sends a register to the UART. The program ends by PSCI's SYSTEM_OFF.
FRAME = r"""
    .arch armv8.7-a+profile
    .macro set register, value
        ldr x0, =\value
        msr \register, x0
    .endm
    .macro show register
        mrs x0, \register
        mov x1, 0x9000000
        .rept 8
            strb w0, [x1]
            lsr x0, x0, 8
        .endr
    .endm
    .macro spin turns
        ldr x0, =\turns
    1:  subs x0, x0, 1
        b.ne 1b
    .endm
    .globl _start
_start:
    %s
    ldr x0, =0x84000008
    hvc 0
"""
PREPARE = f"""set pmscr_el1, 0; set pmbsr_el1, 0; set pmsfcr_el1, 0; set pmsirr_el1, 256
              set pmsicr_el1, 0; set pmbptr_el1, {BUFFER};"""
START = f"set pmblimitr_el1, {LIMIT + 1}; set pmscr_el1, 2;"
DRAIN = "set pmscr_el1, 0; isb; psb csync; dsb nsh;"
COUNT = "set pmcntenclr_el0, -1; set pmovsclr_el0, -1; set pmcr_el0, 7;"


class Model(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.qemu = subprocess.check_output([LAB / "model/build"], text=True).strip()

    def boot(self, program, switches="", cpu="v3"):
        script = """aarch64-linux-gnu-as -o program.o &&
            aarch64-linux-gnu-ld -Ttext=0x40400000 -o program program.o &&
            "$0" -nodefaults -display none -M virt,gic-version=3 -m 256 -cpu "neoverse-$1" \
                -serial file:/dev/stdout -kernel program"""
        with tempfile.TemporaryDirectory() as folder:
            return subprocess.run([LAB / "enter", "sh", "-c", script, self.qemu, cpu], cwd=folder,
                                  input=(FRAME % program).encode(), capture_output=True,
                                  env={**os.environ, "PMUX_MODEL": switches}, timeout=300)

    def shown(self, program, **machine):
        done = self.boot(program, **machine)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return [value for value, in struct.iter_unpack("<Q", done.stdout)]

    def refuses(self, program, words, **machine):
        with self.subTest(program):
            done = self.boot(program, **machine)
            self.assertRegex(done.stderr.decode(), "^model: cpu0: .*" + words)
            self.assertEqual(done.returncode, VIOLATION)

    def test_a_pointer_without_room_is_refused(self):
        for pointer in LIMIT + 4096, LIMIT, LIMIT - 64:
            self.refuses(f"{PREPARE} set pmbptr_el1, {pointer}; {START}", "past the limit")
        self.refuses(f"{PREPARE} set pmbptr_el1, {BUFFER + 8}; {START}", "misaligned")

    def test_restarting_a_full_buffer_is_refused(self):
        self.refuses(f"{PREPARE} {START} spin 1000000; {DRAIN} set pmbsr_el1, 0", "past the limit")

    def test_a_write_while_enabled_is_refused(self):
        for name, value in ("PMBPTR", BUFFER), ("PMBSR", 0), ("PMBLIMITR", LIMIT + 4097):
            self.refuses(f"{PREPARE} {START} set {name}_el1, {value}", f"{name}_EL1 while")

    def test_a_missing_drain_is_refused(self):
        for drain in "", "psb csync", "dsb nsh", "dsb nsh; psb csync":
            self.refuses(f"{PREPARE} {START} spin 999; set pmscr_el1, 0; {drain}; "
                         "set pmblimitr_el1, 0", "no drain")

    def test_discard_mode_on_an_n1_is_refused(self):
        self.refuses(f"{PREPARE} set pmblimitr_el1, 5", "mode that this core lacks", cpu="n1")

    def test_trapped_registers_are_refused(self):
        for switch, register in (("spe-owned", "pmsidr_el1"), ("trap-brbe", "s2_1_c9_c2_0"),
                                 ("trap-pmsnevfr", "pmsnevfr_el1"),
                                 ("trap-pmsdsfr", "s3_0_c9_c10_4")):
            self.refuses(f"show {register}", "firmware traps", switches=switch)

    def test_registers_power_up_as_garbage(self):
        values = self.shown("show pmbptr_el1; show pmsirr_el1; show pmevcntr0_el0; "
                            "show pmsevfr_el1")
        self.assertEqual(len(set(values) - {0}), 4)

    def test_the_interval_is_exact(self):
        program = f"""{PREPARE} {START} spin {100 * 128}; {DRAIN}
                      set pmblimitr_el1, 0; show pmbptr_el1"""
        self.assertEqual(self.shown(program, cpu="n1"), [BUFFER + 100 * 64])

    def test_how_the_buffer_stops(self):
        program = f"{PREPARE} set pmbptr_el1, {BUFFER + 16}; {START} spin 1000000; show pmbsr_el1"
        program += f"; {DRAIN} set pmblimitr_el1, 0"
        for switches, status in (("", 1), ("collisions", COLLISION | 1),
                                 ("partial-records", DATA_LOST | 1),
                                 ("spe-fault", 0x24 << 26 | 7)):
            with self.subTest(switches):
                self.assertEqual(self.shown(program, switches=switches), [SERVICE | status])

    def test_counters_wrap_at_their_width(self):
        program = f"""{COUNT} set pmevtyper0_el0, 0; set pmevtyper1_el0, 0x1e
                      set pmevcntr0_el0, 0xfffffffb; set pmcntenset_el0, 3
                      .rept 8; set pmswinc_el0, 1; .endr
                      show pmevcntr0_el0; show pmevcntr1_el0; show pmovsset_el0"""
        self.assertEqual(self.shown(program, cpu="n1"), [3, 1, 1])
        self.assertEqual(self.shown(program, cpu="v3"), [1 << 32 | 3, 1, 1])

    def test_writes_can_land_on_the_next_counter(self):
        program = f"""{COUNT} set pmevtyper1_el0, 8; set pmevtyper0_el0, 0x11
                      set pmevcntr5_el0, 55; show pmevtyper1_el0; show pmevcntr0_el0"""
        self.assertEqual(self.shown(program), [8, 0])
        self.assertEqual(self.shown(program, switches="shifted-writes"), [0x11, 55])

    def test_writes_of_types_are_counted(self):
        program = """set pmevtyper3_el0, 8; set pmccfiltr_el0, 0; set pmselr_el0, 1
                     set pmxevtyper_el0, 8; set pmevcntr3_el0, 0; show s3_3_c15_c0_0"""
        self.assertEqual(self.shown(program), [3])

    def test_a_shutdown_with_the_buffer_enabled_is_refused(self):
        self.refuses(f"{PREPARE} {START}", "shutdown while the buffer is enabled")

    def test_an_unknown_switch_is_named(self):
        done = self.boot("", switches="no-pse")
        self.assertRegex(done.stderr.decode(), "no switch 'no-pse'.* no-spe ")
        self.assertEqual(done.returncode, 1)
