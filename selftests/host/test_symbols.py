# SPDX-License-Identifier: GPL-2.0-only
"""Names as real programs have them, in arm64 files read on any host."""

import shutil

from synthetic.case import Case
from synthetic.perfdata import Recording
from synthetic.program import Program, binutils

SOURCE = """
#include <stdio.h>
#define NAMED(function, name) int function(void) asm(name); int function(void) { return __LINE__; }
NAMED(cxx, "_ZN4shop5QueueIiE5drainEm")
NAMED(rust, "_ZN4core3fmt5write17h0123456789abcdefE")
NAMED(rust_v0, "_RNvNtCs1234_7mycrate3foo3bar")
static __attribute__((noipa)) int hidden(void) { return puts("x") + 1; }
int main(void) { return hidden(); }
"""
TEXT, MODULE = 0xFFFF800080000000, 0xFFFF80007A000000


def sampled(recording, *addresses):
    event = recording.event()
    recording.comm("prog")
    for address in addresses:
        recording.sample(event, address)
    return recording


class Programs(Case):
    def setUp(self):
        self.own = self.folder / self.id().rpartition(".")[2]
        self.own.mkdir()

    def build(self, *flags, source=SOURCE, **options):
        return Program(self.own / "prog", source, *flags, **options)

    def recording(self, program, *symbols, path=""):
        recording = Recording()
        program.map_into(recording, path)
        return sampled(recording, *(program[symbol] for symbol in symbols or ["hidden"]))

    def split(self, program, debug_file, *options):
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        binutils("objcopy", "--only-keep-debug", "--compress-debug-sections", program.path,
                 debug_file)
        binutils("objcopy", "--strip-all", *options, program.path)

    def expect_names(self, program, recording, *more):
        self.assertEqual(self.by("sym,srcline", recording, *more),
                         {("hidden", f"prog.c:{program.line('int hidden')}"): 1})
        self.assertEqual(self.said, "")

    def test_fixed_and_moved_programs(self):
        for flags, base in (["-no-pie"], 0), (["-Wl,-z,separate-code"], 0xAAAABCDE0000):
            program = self.build(*flags, base=base)
            self.expect_names(program, self.recording(program))

    def test_cxx_and_rust_names(self):
        program = self.build()
        mangled = [name for name in program.symbols if name.startswith(("_Z", "_R"))]
        recording = self.recording(program, *mangled)
        self.assertEqual(set(self.by("sym", recording)),
                         {"shop::Queue<int>::drain(unsigned long)", "core::fmt::write",
                          "mycrate::foo::bar"})
        self.assertEqual(set(self.by("sym", recording, "--no-demangle")), set(mangled))
        self.assertEqual(list(self.by("sym", recording, "-S", "^SHOP::")),
                         ["shop::Queue<int>::drain(unsigned long)"])
        self.assertIn("shop::Queue<int>::drain(unsigned long) in prog",
                      self.run_pmux("annotate drain", recording))

    def test_plt_entries(self):
        for flags in [], ["-mbranch-protection=standard",
                          "-Wl,-z,force-bti,-z,pac-plt,--no-warnings"]:
            program, recording = self.build(*flags), Recording()
            program.map_into(recording)
            sampled(recording, program.instruction("puts@plt"),
                    program.instruction("puts@plt", "br"),
                    program.instruction("abort@plt"))
            self.assertEqual(self.by("sym", recording), {"puts@plt": 2, "abort@plt": 1})

    def test_a_stripped_program_gets_no_neighbour_s_name(self):
        program = self.build("-rdynamic")
        binutils("strip", program.path)
        self.assertEqual(self.by("sym", self.recording(program, "hidden", "main")),
                         {f"prog+{program.symbols['hidden']:#x}": 1, "main": 1})

    def test_a_debug_file_by_link(self):
        for flags in [], ["-Wl,--build-id=none"]:
            program, debug_file = self.build(*flags), self.own / ".debug/prog.dbg"
            self.split(program, debug_file, f"--add-gnu-debuglink={debug_file}")
            self.expect_names(program, self.recording(program))

    def test_a_debug_file_by_build_id_under_symfs(self):
        program = self.build()
        name = program.build_id.hex()
        self.split(program, self.own / f"usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug")
        (self.own / "opt").mkdir()
        shutil.move(program.path, self.own / "opt")
        recording = self.recording(program, path="/opt/prog")
        self.assertEqual(self.by("sym", recording), {"[prog]": 1})
        self.assertIn("--symfs", self.said)
        self.expect_names(program, recording, "--symfs", self.own)

    def test_another_build_s_debug_file_is_not_used(self):
        debug_file = self.own / "prog.dbg"
        self.split(self.build("-O0"), debug_file)
        program = self.build()
        binutils("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program.path)
        self.assertEqual(self.by("sym", self.recording(program)),
                         {f"prog+{program.symbols['hidden']:#x}": 1})
        self.assertIn("belongs to another build", self.said)

    def test_a_changed_program_gets_a_warning_and_no_names(self):
        recording = self.recording(self.build())
        self.build(source=SOURCE.replace("hidden", "impostor"))
        self.assertEqual(self.by("sym,srcline", recording), {("[prog]", "[unknown]"): 1})
        self.assertIn("has changed since the recording", self.said)

    def test_a_library_loaded_where_another_was(self):
        recording = Recording()
        event = recording.event()
        for time, name in (10, "first"), (20, "second"):
            library = Program(self.own / f"lib{name}.so", f"void {name}(void) {{}}", "-shared")
            library.map_into(recording, time=time)
            recording.sample(event, library[name], time=time + 1)
        self.assertEqual([each["sym"] for each in self.samples(recording)], ["first", "second"])

    def test_jit_maps_in_the_recording_and_beside_it(self):
        text = b"7000 10 JS:*tick app.js:7\r\n\r\n0x7010 0x10 old\n7010 10 new\n"
        recording = Recording()
        recording.mmap("//anon", 0x7000, 0x1000)
        sampled(recording, 0x7004, 0x7014, 0x7020)
        expected = {"JS:*tick app.js:7": 1, "new": 1, "[JIT] pid 100": 1}
        (self.own / "tmp").mkdir()
        (self.own / "tmp/perf-100.map").write_bytes(text)
        self.assertEqual(self.by("sym", recording, "--symfs", self.own), expected)
        recording.attach("jit/100", text)
        self.assertEqual(self.by("sym", recording), expected)


class Kernel(Case):
    def kallsyms(self, shift=0):
        return (f"{TEXT + shift:x} T _text\n{TEXT + shift + 0x100:x} T schedule\n"
                f"{TEXT + shift + 0x200:x} T _etext\n{MODULE:x} t xfs_read\t[xfs]\n"
                f"{MODULE + 0x100:x} t xfs_write\t[xfs]\n").encode()

    def recording(self):
        recording = Recording()
        recording.mmap("[kernel.kallsyms]_text", TEXT, 0x200, TEXT, pid=-1)
        recording.mmap("/lib/modules/6.12/xfs.ko.xz", MODULE, 0x1000, pid=-1)
        return sampled(recording, TEXT + 0x104, MODULE + 8)

    def test_symbols_travel_with_the_recording(self):
        recording = self.recording()
        recording.attach("kallsyms", self.kallsyms()[:30])
        recording.attach("kallsyms", self.kallsyms()[30:])
        self.assertEqual(self.by("dso,sym", recording),
                         {("[kernel.kallsyms]", "schedule"): 1, ("[xfs]", "xfs_read"): 1})

    def test_this_machine_s_kernel_lends_no_names(self):
        self.assertEqual(self.by("sym", self.recording()), {"[kernel.kallsyms]": 1, "[xfs]": 1})
        self.assertIn("--kallsyms FILE", self.said)

    def test_kallsyms_of_another_boot_name_the_kernel_but_no_module(self):
        path = self.folder / "kallsyms"
        path.write_bytes(self.kallsyms(0x200000).replace(b"\n", b"\r\n"))
        self.assertEqual(self.by("sym", self.recording(), "--kallsyms", path),
                         {"schedule": 1, "[xfs]": 1})
