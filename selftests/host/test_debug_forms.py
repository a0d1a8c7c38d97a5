# SPDX-License-Identifier: GPL-2.0-only
"""Each form of debug information gives the lines of the plain form, or the true reason why not."""

import ctypes
import re
from collections import Counter
from pathlib import Path

from synthetic.case import Case
from synthetic.program import Program, binutils

SOURCE = """
static inline __attribute__((always_inline)) long mix(long x)
{
    return x * 2862933555777941757L / (x | 3);
}
int main(int argc, char **argv)
{
    long x = 1;

    for (long n = argc * 1000L; n; n--)
        x += mix(x + n);
    return x == 7;
}
volatile long v;
"""
# More code than the address of main(), in one function or in many.
LARGE = "void unused(void) {\n" + "v = v * 77 + 1;\n" * 400 + "}\n"
MANY = "".join(f"void unused{n}(void) {{ v = v * {n} + mix(v); }}\n" for n in range(150))
LIBDW = ctypes.CDLL("libdw.so.1")
LIBDW.dwfl_version.restype = ctypes.c_char_p
ELFUTILS = LIBDW.dwfl_version(None).decode()


class Forms(Case):
    def setUp(self):
        self.plain = self.lines(self.build())
        self.assertIn((4, "mix, inlined at prog.c:11"), self.plain)

    def build(self, *flags, more=""):
        return Program(self.folder / "prog", SOURCE + more, *flags)

    def recording(self, program):
        return program.sampled(*program.instructions("main", "(?!nop)"))

    def lines(self, program):
        (function,) = self.answer("annotate --lines", self.recording(program))["functions"]
        return {(line["line"], line.get("inlined")): line["samples"] for line in function["lines"]}

    def expect_plain(self, program):
        self.assertEqual(self.lines(program), self.plain)
        self.assertEqual(self.said, "")

    def test_every_version_agrees_with_addr2line(self):
        for flags in "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gdwarf64", "-flto":
            program = self.build(flags)
            self.expect_plain(program)
        program = self.build(more=LARGE + MANY)
        addresses = [address for name in ("main", "unused", "unused7")
                     for address in program.instructions(name, "(?!nop)")]
        places = binutils("addr2line", "-se", program.path,
                          *(hex(address - program.base) for address in addresses))
        self.assertEqual(self.by("srcline", program.sampled(*addresses)),
                         Counter(re.findall(r"^\S+", places, re.M)))

    def test_zlib(self):
        for form in "zlib-gnu", "zlib-gabi":
            program = self.build(more=MANY)
            binutils("objcopy", f"--compress-debug-sections={form}", program.path)
            self.expect_plain(program)

    def test_zstd(self):
        program = self.build(more=MANY)
        binutils("objcopy", "--compress-debug-sections=zstd", program.path)
        if self.lines(program) != self.plain:
            text = self.run_pmux("annotate --lines", self.recording(program))
            self.assertRegex(text, f"No source lines: elfutils {ELFUTILS} .* compressed with zstd")
            self.assertNotIn("-g", text.split())
            binutils("objcopy", "--decompress-debug-sections", program.path)
        self.expect_plain(program)

    def test_code_that_the_linker_dropped(self):
        for linker in "bfd", "gold":
            for flags, more in (["-ffunction-sections"], LARGE), (["-gdwarf-4"], MANY), ([], MANY):
                with self.subTest(linker=linker, flags=flags):
                    program = self.build(f"-fuse-ld={linker}", "-Wl,--gc-sections", *flags,
                                         more=more)
                    self.assertNotIn("<unused", program.listing)
                    self.expect_plain(program)

    def test_split_dwarf(self):
        self.expect_plain(self.build("-gsplit-dwarf"))
        program = self.build("-gsplit-dwarf", "-gdwarf-4")
        self.expect_plain(program)
        (part,) = self.folder.glob("*.dwo")
        package = Path(f"{program.path}.dwp")
        binutils("dwp", "-o", package, part)
        part.unlink()
        if ELFUTILS >= "0.191":
            self.expect_plain(program)
        else:
            self.assertEqual({line for line, _ in self.lines(program)},
                             {line for line, _ in self.plain})
            self.assertIn(f"elfutils {ELFUTILS} cannot read the split DWARF in {package}",
                          self.said)
        package.unlink()
        self.lines(program)
        self.assertIn(f"{part.name} or from {package}", self.said)

    def test_an_unknown_version_is_not_taken_for_no_debug_information(self):
        for section in ".debug_info", ".debug_line":
            program, contents = self.build(), self.folder / "section"
            binutils("objcopy", "--dump-section", f"{section}={contents}", program.path)
            data = contents.read_bytes()
            contents.write_bytes(data[:4] + b"\x63" + data[5:])
            binutils("objcopy", "--update-section", f"{section}={contents}", program.path)
            self.assertRegex(self.run_pmux("annotate --lines", self.recording(program)),
                             "No source lines: elfutils .* cannot read .* version")

    def test_a_missing_shared_file_is_named(self):
        program, link = self.build(), self.folder / "link"
        link.write_bytes(b"common.debug\0" + bytes(range(20)))
        binutils("objcopy", "--add-section", f".gnu_debugaltlink={link}", program.path)
        self.assertEqual(self.lines(program), self.plain)
        self.assertIn("is in common.debug, which is missing", self.said)

    def test_only_a_program_with_none_is_to_be_built_with_it(self):
        self.assertIn("build with -g", self.run_pmux("annotate", self.recording(self.build("-g0"))))
