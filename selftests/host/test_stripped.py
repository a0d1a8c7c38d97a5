# SPDX-License-Identifier: GPL-2.0-only
"""Programs whose symbols are in several tables, or in none."""

import lzma
import shutil
import struct

from synthetic.case import Case
from synthetic.program import Program, binutils

SOURCE = """
#include <stdio.h>
asm(".text\\n.globl label\\nlabel: nop\\nret");
static volatile int calls;
static __attribute__((noipa)) int first(int n) { return puts("1") + n + calls++; }
static __attribute__((noipa)) int second(int n) { return first(n) * 3; }
int main(int argc, char **argv) { return second(argc) + 1; }
"""
FUNCTIONS = "first", "second", "main"


class Stripped(Case):
    def build(self, *flags):
        self.program = Program(self.folder / "prog", SOURCE, "-rdynamic", *flags)
        self.recording = self.program.sampled(*(
            address for name in FUNCTIONS
            for address in self.program.instructions(name, "(?!nop)")))
        return self.program.path

    def expect(self, *nameless):
        program = self.program
        self.assertEqual(self.by("sym", self.recording), {
            f"prog+{program.symbols[name]:#x}" if name in nameless else name:
            len(program.instructions(name, "(?!nop)")) for name in FUNCTIONS})

    def add_section(self, name, contents):
        (self.folder / "section").write_bytes(contents)
        binutils("objcopy", "--add-section", f"{name}={self.folder}/section", self.program.path)

    def packed(self, *symbols):
        binutils("objcopy", "--only-keep-debug", self.program.path, self.folder / "mini")
        binutils("objcopy", "-S", *(f"-K{name}" for name in symbols), self.folder / "mini")
        return lzma.compress((self.folder / "mini").read_bytes())

    def test_three_tables_each_name_one_function(self):
        path = self.build()
        packed = self.packed("first")
        binutils("strip", "-Ksecond", path)
        self.add_section(".gnu_debugdata", packed)
        self.expect()
        self.assertEqual(self.said, "")
        self.assertEqual(self.quality(self.recording)["stripped"], [])

    def test_a_debug_file_completes_a_partial_table(self):
        path, debug_file = self.build(), self.folder / "prog.debug"
        binutils("objcopy", "--only-keep-debug", path, debug_file)
        binutils("objcopy", "-S", "-Ksecond", f"--add-gnu-debuglink={debug_file}", path)
        self.expect()

    def test_damaged_packed_symbols_get_a_warning(self):
        for damage in lambda data: data[:-40], lambda data: lzma.compress(b"no ELF file"):
            path = self.build()
            packed = self.packed("first")
            binutils("strip", path)
            self.add_section(".gnu_debugdata", damage(packed))
            self.expect("first", "second")
            self.assertIn(".gnu_debugdata", self.said)

    def test_go_s_table_of_functions(self):
        """Up to Go 1.25 its header has the start of the code, and later only .go.module has."""
        for in_header in True, False:
            binutils("strip", self.build())
            text = self.program.symbols["first"]
            second = self.program.symbols["second"] - text
            end = second + 4 * len(self.program.instructions("second"))
            names = b"first\0second\0\0\0\0"
            self.add_section(".gopclntab", struct.pack(
                "<I2xBB4Q24xQ", 0xFFFFFFF1, 4, 8, 2, 0, text * in_header, 72, 72 + len(names)) +
                names + struct.pack("<9I", 0, 20, second, 28, end, 0, 0, second, 6))
            if not in_header:
                self.add_section(".go.module", struct.pack("<176xQ", text))
            self.expect()

    def test_functions_come_from_the_unwind_tables(self):
        """The label has no size, and comes just before first()."""
        for flags in [], ["-fexceptions", "-mbranch-protection=pac-ret+b-key"]:
            binutils("strip", self.build(*flags))
            self.expect("first", "second")
            self.assertEqual(self.by("sym", self.program.sampled(self.program["label"] + 4)),
                             {"label": 1})

    def test_a_nameless_function_is_chosen_and_annotated(self):
        binutils("strip", self.build())
        name = f"prog+{self.program.symbols['second']:#x}"
        self.assertEqual(list(self.by("sym", self.recording, "-S", name)), [name])
        text = self.run_pmux("annotate", self.recording, name)
        self.assertIn(f"{name} in prog", text)
        self.assertRegex(text, rf"bl .*<prog\+{self.program.symbols['first']:#x}>")
        self.assertNotIn("with -g", text)

    def test_the_build_id_is_given(self):
        path = self.build()
        binutils("strip", path)
        build_id = self.program.build_id.hex()
        advice = f"prog is stripped; install the debug file with build id {build_id}"
        self.assertIn(advice, self.run_pmux("report", self.recording))
        self.assertEqual(self.quality(self.recording)["stripped"], [
            {"path": str(path), "build_id": build_id, "functions": 2, "advice": advice}])
        self.run_pmux("report --folded", self.recording)
        self.assertIn(advice, self.said)

    def test_the_debug_package_is_named(self):
        path, root = self.build(), self.folder / "root"
        binutils("strip", path)
        for folder in "usr/bin", "var/lib/dpkg/info":
            (root / folder).mkdir(parents=True)
        shutil.copy(path, root / "usr/bin")
        (root / "var/lib/dpkg/info/other.list").write_text("/.\n/usr/bin/program\n")
        (root / "var/lib/dpkg/info/tools1.2:arm64.list").write_text("/.\n/bin\n/bin/prog\n")
        self.assertIn("install tools1.2-dbgsym, or", self.run_pmux(
            "report --symfs root", self.program.sampled(self.program["first"],
                                                        path="/usr/bin/prog")))
        self.add_section(".note.package", b'FDO\0{"type":"rpm","name":"tools","version":"1"}\0')
        self.assertIn("install tools-debuginfo, or", self.run_pmux("report", self.recording))
