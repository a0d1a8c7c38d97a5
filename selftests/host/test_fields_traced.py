# SPDX-License-Identifier: GPL-2.0-only
"""Every load and store of two programs, from gcc and clang, gets its true name or none."""

import os
import unittest
from pathlib import Path

from synthetic.case import Case
from synthetic.program import Program
from synthetic.traced import ENTER, Trace, plain

PROGRAMS = Path(__file__).resolve().parent / "programs"
TARGET = "--target=aarch64-linux-gnu"

# What must be named in each function. A pair of members, as "a..b", names both.
IN_C = {
    "chain": "node.shop shop.owner owner.id node.left node.at.y",
    "search": "node.key",
    "by_index": "three.b three.c",
    "two_arrays": "three.c other.q",
    "two_scalars": "int float",
    "inner_arrays": "shop.sales[] shop.corners[].y",
    "containers": "item.weight item.colour",
    "flexible": "packet.length packet.words[]",
    "small_things": "flags.low flags.high tagged.as owner.wealth wire.stamp gauge.spare",
    "untyped": "owner.id",
    "in_arena": "owner.wealth",
    "returned": "shop.open shop.sales[]",
    "interpret": "owner.id item.weight gauge.used node.at.y shop.sales[]",
    "calloc@plt": "[got]",
    "on_stack": "three.b int.squares[]",
    "spills": "[spill] node.key node.at.x shop.open",
    "globals": "three.b long.histogram[]",
    "__aarch64_ldadd8_relax": "counts.[unknown]",
    "__aarch64_ldset4_relax": "flags.whole",
    "copy": "item.weight item.price",
}
IN_CXX = {
    "virtual_call": "geo::Shape.id [vtable]",
    "_ZNK3geo3Box4areaEv": "geo::Box.width geo::Box.height geo::Box.initial",
    "second_base": "geo::Named.label",
    "virtual_base": "Branch.leaves",
    "over_vector": "World.particles Particle.age Particle.span.high",
    "into_vector": "Particle.mass",
    "through_owner": "World.stats Stats.limit",
    "__aarch64_ldadd8_relax": "Stats.served",
    "with_lambda": "World.tick",
    "caught": "Particle.age geo::Box.height",
}


class Traced(Case):
    def check(self, source, compiler, *flags, expected=None):
        program = Program(self.folder / "program", PROGRAMS / source, "-no-pie", "-w",
                          "-moutline-atomics", *flags, base=0, compiler=compiler)
        trace = Trace(program)
        names = {(int(row["pc"], 16), int(row["daddr"], 16)): (row["type"], row.get("field"))
                 for row in self.rows("mem report --sort pc,daddr,type,field", trace.recording())}
        wrong, named = set(), {}
        for access in trace.accesses:
            type_name, field = names[access.pc, access.address]
            if type_name != "[unknown]" and not trace.is_true(access, type_name, field):
                wrong.add((hex(access.pc), type_name, field, access.truth))
            named.setdefault(access.pc, set()).update(
                plain(type_name) + (part and "." + part) for part in (field or "").split(".."))
        self.assertEqual(wrong, set())
        self.assertGreater(sum(bool(access.truth) for access in trace.accesses), 30)
        if expected is IN_C:  # Some compilers make a table for its switch, and some do not.
            self.assertEqual(sum("[jump table]" in each for each in named.values()),
                             len(program.instructions("interpret", r"br\t")))
        if expected is IN_CXX:  # A map's values lie in a buffer of bytes in its nodes.
            self.assertRegex(" ".join(name for pc in program.instructions("over_map")
                                      for name in named.get(pc, ())), r"_M_storage\.\w")
        missing = {function: set(words.split()).difference(
            *(named.get(pc, ()) for pc in program.instructions(function)))
            for function, words in (expected or {}).items()}
        self.assertEqual({function: left for function, left in missing.items() if left}, {})

    def in_lab(self, *command):
        return [ENTER, "--bind", self.folder, *command]

    def builds(self):
        """The lab's compilers, and for C, those of the host too."""
        return {
            "gcc": ("fields.c", self.in_lab("aarch64-linux-gnu-gcc"), IN_C),
            "clang": ("fields.c", self.in_lab("clang-19", TARGET), IN_C),
            "g++": ("fields.cc", self.in_lab("aarch64-linux-gnu-g++"), IN_CXX),
            "clang++": ("fields.cc", self.in_lab("clang++-19", TARGET), IN_CXX),
            "the host's gcc": ("fields.c", ["aarch64-linux-gnu-gcc"], IN_C),
            "the host's clang": ("fields.c", ["clang", TARGET], IN_C),
        }

    def test_optimised(self):
        for name, (source, compiler, expected) in self.builds().items():
            with self.subTest(name):
                self.check(source, compiler, expected=expected)

    def test_split_debug_information(self):
        for name in "gcc", "clang", "g++":
            source, compiler, expected = self.builds()[name]
            with self.subTest(name):
                self.check(source, compiler, "-gsplit-dwarf", expected=expected)

    @unittest.skipUnless(os.environ.get("PMUX_SOAK"), "[soak] only in make soak")
    def test_other_flags(self):
        for flags in ("-O0", "-Os -gdwarf-4", "-O3 -fomit-frame-pointer -mcpu=neoverse-v1",
                      "-gsplit-dwarf -fstack-protector-all -mbranch-protection=standard"):
            for name, (source, compiler, _) in self.builds().items():
                # With BTI, the program that clang++ makes dies of an illegal instruction.
                used = flags.replace("=standard", "=pac-ret") if name == "clang++" else flags
                with self.subTest(f"{name} {used}"):
                    self.check(source, compiler, *used.split())

    def test_the_judge_refuses_wrong_names(self):
        trace = Trace(Program(self.folder / "program", PROGRAMS / "fields.c", "-no-pie", base=0))
        access = next(each for each in trace.accesses if each.truth == ("node", 28, ""))
        for name in ("struct node", "at.y"), ("struct point", "y"), ("int", None):
            self.assertTrue(trace.is_true(access, *name), name)
        for name in (("struct node", "at.x"), ("struct node", "key"), ("struct node", None),
                     ("struct shop", "at.y"), ("long", None), ("int", "i"), ("[spill]", None)):
            self.assertFalse(trace.is_true(access, *name), name)
