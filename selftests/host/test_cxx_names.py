# SPDX-License-Identifier: GPL-2.0-only
"""Functions that share a name, and names that are hard to type or too long to show."""

import csv

from synthetic.case import Case
from synthetic.program import Program

SOURCE = r"""
#include <map>
#include <string>
#include <vector>
#define KEEP __attribute__((noipa, used))
struct V {
    long x;
    KEEP long get() { return x; }
    KEEP long get() const { return -x; }
    KEEP long operator()(int a, int b) { return a + b; }
    KEEP V *operator->() { return this; }
    KEEP operator unsigned long() { return x + 1; }
    KEEP std::string name() { return "v"; }
};
KEEP bool operator<(V a, V b) { return a.x < b.x; }
KEEP bool operator>>(V a, int b) { return a.x >> b; }
KEEP long operator,(V a, V b) { return b.x; }
KEEP long scale(int n) { return n * 3L; }
KEEP long scale(double n) { return n * 5; }
KEEP long apply(long (*f)(int, char), int (&a)[3]) { return f(a[0], 1); }
namespace { KEEP long hidden(char c) { return c; } }
struct Base { virtual ~Base(); };
KEEP Base::~Base() {}
template <class T> KEEP long twice(T t) { return 2 * t; }
template long twice(short);
using Table = std::map<std::string, std::vector<std::string>>;
KEEP long merge(Table &a, std::map<int, Table> &b, int c, std::vector<Table> &d) { return c; }
KEEP long merge(Table &a, std::map<int, Table> &b, long c, std::vector<Table> &d) { return -c; }

static inline long step(int n) { return n * 7L / (n | 1); }
static inline long step(long n) { return n * 9 % (n | 3); }
extern "C" KEEP long outer(long n)
{
    auto first = [](long m) { return m / (m | 5); };
    auto second = [](long m) { return m % (m | 9); };
    return step(n) + step((int)n) + first(n) + second(n);
}
int main() {}
"""
NAMES = {
    "_Z5scalei": "scale(int)", "_Z5scaled": "scale(double)", "_ZN1V3getEv": "V::get()",
    "_ZNK1V3getEv": "V::get() const", "_ZN1VclEii": "V::operator()(int, int)",
    "_ZN1VptEv": "V::operator->()", "_ZN1VcvmEv": "V::operator unsigned long()",
    "_ZN1V4nameB5cxx11Ev": "V::name[abi:cxx11]()", "_Zlt1VS_": "operator<(V, V)",
    "_Zrs1Vi": "operator>>(V, int)", "_Zcm1VS_": "operator,(V, V)",
    "_Z5applyPFlicERA3_i": "apply(long (*)(int, char), int (&) [3])",
    "_ZN12_GLOBAL__N_16hiddenEc": "(anonymous namespace)::hidden(char)",
    "_ZN4BaseD2Ev": "Base::~Base()", "_ZN4BaseD0Ev": "Base::~Base() [deleting]",
    "_Z5twiceIsElT_": "twice<short>(short)",
}


class Overloads(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / "app.cc").write_text(SOURCE)
        cls.program = Program(cls.folder / "app", cls.folder / "app.cc")

    def recording(self, symbols=NAMES):
        return self.save(self.program.sampled(*(self.program[raw] for raw in symbols)))

    def test_every_view_tells_them_apart(self):
        path, names = self.recording(), sorted(NAMES.values())
        self.assertEqual(sorted(self.by("sym", path)), names)
        self.assertEqual(sorted(each["sym"] for each in self.samples(path)), names)
        self.assertEqual(sorted(line.partition(";")[2].rpartition(" ")[0] for line in
                                self.run_pmux("report --folded", path).splitlines()), names)
        self.assertEqual(sorted(row["sym"] for row in csv.DictReader(
            self.run_pmux("report --csv", path).splitlines())), names)

    def test_each_name_chooses_itself_alone_and_in_a_list(self):
        path = self.recording()
        for raw, name in NAMES.items():
            for typed in name, name.replace(", ", ","), raw.replace("D2", "D1"):
                self.assertEqual(set(self.by("sym", path, "-S", typed)), {name}, typed)
            functions = self.answer("annotate --lines", path, f"{name}, scale(int)")["functions"]
            self.assertEqual({each["sym"] for each in functions}, {name, "scale(int)"})

    def test_other_ways_to_type_a_name(self):
        path = self.recording()
        for typed, expected in {
            "scale": {"scale(int)", "scale(double)"}, "get": {"V::get()", "V::get() const"},
            "scale( int )": {"scale(int)"}, "get()const": {"V::get() const"},
            "operator<,operator>>": {"operator<(V, V)", "operator>>(V, int)"},
            "operator()": {"V::operator()(int, int)"}, "V::name()": {"V::name[abi:cxx11]()"},
            "long twice<short>(short)": {"twice<short>(short)"}, "twice": {"twice<short>(short)"},
            "hidden": {"(anonymous namespace)::hidden(char)"},
            "~Base": {"Base::~Base()", "Base::~Base() [deleting]"}, "scale(char)": set(),
        }.items():
            self.assertEqual(set(self.by("sym", path, "-S", typed)), expected, typed)
        self.assertIn("scale(int)", self.said)

    def test_long_names_fit_a_table_still_differ_and_can_be_typed(self):
        path = self.recording([raw for raw in self.program.symbols if raw.startswith("_Z5merge")])
        whole = set(self.by("sym", path))
        self.assertGreater(min(map(len, whole)), 1000)
        shown = [line[line.index("merge"):] for line in
                 self.run_pmux("report --sort sym", path).splitlines() if "merge" in line]
        self.assertLessEqual(max(map(len, shown)), 72)
        chosen = [list(self.by("sym", path, "-S", name)) for name in shown]
        self.assertEqual(sorted(chosen), [[name] for name in sorted(whole)], shown)

    def test_inlined_overloads_and_lambdas_differ(self):
        program = self.program
        (function,) = self.answer("annotate --lines",
                                  program.sampled(*program.instructions("outer")))["functions"]
        self.assertEqual({line["inlined"].partition(",")[0] for line in function["lines"]
                          if line.get("inlined")},
                         {f"{name} [app.cc:{program.line(words)}]" for name, words in [
                             ("step", "step(int"), ("step", "step(long"),
                             ("operator()", "auto first"), ("operator()", "auto second")]})


class Names(Case):
    def named(self, *symbols):
        source = "".join(f'int f{n}(void) asm("{raw}"); int f{n}(void) {{ return {n}; }}\n'
                         for n, raw in enumerate(["main", *symbols]))
        program = Program(self.folder / "prog", source)
        return program.sampled(*(program[raw] for raw in symbols))

    def test_a_name_of_any_length_is_demangled(self):
        scopes = [f"scope{n:05}" for n in range(400)]
        word = "w" * 100000
        recording = self.named("_ZN" + "".join(f"10{each}" for each in scopes) + "Ei",
                               f"_Z1f{len(word)}{word}")
        self.assertEqual(set(self.by("sym", recording)),
                         {"::".join(scopes) + "(int)", f"f({word})"})

    def test_a_name_that_doubles_at_each_step_stays_mangled(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        raw = "_Z1f1AIiiE" + "".join(f"S_IS{each}_S{each}_E" for each in digits)
        self.assertEqual(list(self.by("sym", self.named(raw))), [raw])

    def test_a_clone_is_found_as_other_tools_spell_it(self):
        recording = self.named("_Z1fi", "_Z1fi.cold")
        self.assertEqual(list(self.by("sym", recording, "-S", "f(int) [clone .cold]")),
                         ["f(int).cold"])

    def test_thunks_that_differ_only_in_their_offsets(self):
        self.assertEqual(set(self.by("sym", self.named("_ZThn8_N1A1fEv", "_ZThn16_N1A1fEv"))),
                         {f"non-virtual thunk to A::f() [#{n}]" for n in (1, 2)})

    def test_a_shortened_name_keeps_the_function_and_the_difference(self):
        filler = "".join(f"20argument_number_{n:04}" for n in range(5))
        text = self.run_pmux("report --sort sym", self.named(*(
            f"_ZN5QueueI{filler}{kind}{filler}E5drainEv" for kind in ("4Left", "5Right"))))
        for kind in "Left", "Right":
            self.assertRegex(text, rf"  Queue<.{{,28}}{kind}.{{,28}}>::drain\(\)\n")

    def test_static_functions_of_different_files(self):
        for name in "net", "disk":
            (self.folder / f"{name}.c").write_text(
                f'static __attribute__((used)) char *init(void) {{ return "{name}"; }}')
        program = Program(self.folder / "prog", "int main(void) {}", str(self.folder / "net.c"),
                          str(self.folder / "disk.c"))
        net, disk = (program.base + int(line.split()[0], 16)
                     for line in program.listing.splitlines() if line.endswith("<init>:"))
        recording = program.sampled(net, net, disk)
        self.assertEqual(self.by("sym", recording, "-S", "init"),
                         {"init [net.c]": 2, "init [disk.c]": 1})
        self.assertEqual(self.by("sym", recording, "-S", "init [disk.c]"), {"init [disk.c]": 1})

    def test_old_versions_of_a_library_s_function(self):
        (self.folder / "versions").write_text("V1 { global: wait; local: *; }; V2 {} V1;")
        library = Program(self.folder / "lib.so", """
            __attribute__((symver("wait@V1"))) int __old(void) { return 1; }
            __attribute__((symver("wait@@V2"))) int __new(void) { return 2; }""",
                          "-shared", f"-Wl,--version-script={self.folder}/versions")
        recording = library.sampled(library["__old"], library["__new"], library["__new"])
        self.assertEqual(self.by("sym", recording), {"wait [compat]": 1, "wait": 2})
