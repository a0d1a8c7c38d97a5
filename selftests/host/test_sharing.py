# SPDX-License-Identifier: GPL-2.0-only
"""c2c, on records that point into the program of two threads that the lab also runs."""

import csv

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import PID, Recording
from synthetic.program import WORKLOADS, Program, binutils


class Counters(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "counters", WORKLOADS / "counters.c")

    def recording(self, produced, consumed, source=spe.PEER, stores=True, midr=spe.N1):
        recording = Recording(midr)
        recording.spe()
        self.program.map_into(recording)
        for cpu, (function, va) in enumerate((("produce", produced), ("consume", consumed))):
            recording.comm(function + "r", tid=101 + cpu)
            load, store = (self.program.instruction(function, name + r"\tx\d+, \[x\d+\]")
                           for name in ("ldr", "str"))
            common = {"tid": 101 + cpu, "va": va, "events": spe.HIT | spe.L1_REFILL * bool(source)}
            recording.trace(b"".join(
                spe.record(load, spe.LOAD, source=source, latency=80, time=time, **common) +
                spe.record(store, spe.STORE, latency=80, time=time + 1, **common) * stores
                for time in range(10, 210, 10)), cpu)
        return recording

    def lines(self, recording, *more):
        return self.answer("c2c", recording, *more)["lines"]


class Sharing(Counters):
    def test_false_sharing_names_variables_threads_and_lines(self):
        packed = self.program["packed"]
        recording = self.recording(packed, packed + 8)
        (line,) = self.lines(recording)
        self.assertEqual([line[key] for key in ("address", "sharing", "variables", "peer_loads")],
                         [hex(packed), "false", "packed.produced, packed.consumed", 40])
        self.assertEqual(
            [[use[key] for key in ("offset", "size", "tid", "comm", "sym", "srcline", "stores")]
             for use in line["uses"]],
            [[8 * n, 8, 101 + n, name + "r", name,
              f"counters.c:{self.program.line(f'''the {name}r's line''')}", 20]
             for n, name in enumerate(("produce", "consume"))])
        self.assertIn(f"Cache line {packed:#x}: false sharing",
                      self.run_pmux("c2c report", recording))
        rows = csv.DictReader(self.run_pmux("c2c --csv", recording).splitlines())
        self.assertEqual([row["variable"] for row in rows], ["packed.produced", "packed.consumed"])

    def test_true_sharing(self):
        (line,) = self.lines(self.recording(self.program["same"], self.program["same"]))
        self.assertEqual((line["sharing"], line["variables"]), ("true", "same"))

    def test_overlapping_bytes_are_truly_shared(self):
        (line,) = self.lines(self.recording(0x1000, 0x1004))
        self.assertEqual(line["sharing"], "true")

    def test_padding_leaves_nothing(self):
        padded = self.program["padded"]
        recording = self.recording(padded, padded + 128, source=spe.L1)
        self.assertIn("No contended cache line", self.run_pmux("c2c", recording))

    def test_misses_to_memory_by_readers_are_no_contention(self):
        self.assertEqual(self.lines(self.recording(0x1000, 0x1008, spe.DRAM, stores=False)), [])

    def test_with_no_stores_the_kind_is_not_guessed(self):
        (line,) = self.lines(self.recording(0x1000, 0x1008, stores=False))
        self.assertEqual(line["sharing"], "unclear")
        self.assertIn("No store was sampled", self.said)

    def test_an_unknown_core_goes_by_misses_and_says_so(self):
        (line,) = self.lines(self.recording(0x1000, 0x1008, midr=spe.UNKNOWN_CORE))
        self.assertEqual((line["sharing"], line["peer_loads"]), ("false", 0))
        self.assertIn("--midr", self.said)

    def test_the_size_of_a_line(self):
        recording = self.recording(0x1000, 0x1040)
        self.assertEqual([line["sharing"] for line in self.lines(recording)], ["unclear"] * 2)
        self.assertEqual([line["sharing"] for line in self.lines(recording, "--double-cl")],
                         ["false"])

    def test_processes_share_a_line_by_its_physical_address(self):
        recording = Recording()
        recording.spe()
        for cpu, (pid, va) in enumerate(((PID, 0x1000), (200, 0x7008))):
            recording.comm("prog", pid)
            recording.trace(b"".join(
                spe.record(0x400000, op, tid=pid, va=va, pa=0x9000 + va % 64, source=spe.PEER)
                for op in (spe.LOAD, spe.STORE) * 5), cpu)
        (line,) = self.lines(recording)
        self.assertEqual((line["physical"], line["sharing"], line["threads"]),
                         ("0x9000", "false", 2))


class Threads(Case):
    HEAP = 0x7F0000001000

    def recording(self, *threads):
        """Each thread is a list of a function, its instruction's pattern and the offset used."""
        recording = Recording()
        recording.spe()
        self.program.map_into(recording)
        for cpu, accesses in enumerate(threads):
            recording.comm("worker", tid=101 + cpu)
            recording.trace(10 * b"".join(
                spe.record(self.program.instruction(function, pattern),
                           spe.STORE if pattern.startswith(("st", "ldadd")) else spe.LOAD,
                           tid=101 + cpu, va=self.HEAP + offset, source=spe.PEER,
                           events=spe.HIT | spe.L1_REFILL)
                for function, pattern, offset in accesses), cpu)
        return recording

    def verdict(self, recording):
        (line,) = self.answer("c2c", recording)["lines"]
        return line["sharing"], line["variables"]


class Heap(Threads):
    """Threads use a struct queue: a mutex, and then the counters head and tail."""

    KIND, OWNER = ("pthread_mutex_lock", "ldr", 16), ("pthread_mutex_lock", "str", 8)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Like the C library's, it has no debug information. The board's tests use the real one.
        (cls.folder / "lock.c").write_text("int pthread_mutex_lock(volatile int *words) "
                                           "{ words[2] = words[4]; return 0; }")
        binutils("gcc", "-O2", "-c", "-o", cls.folder / "lock.o", cls.folder / "lock.c")
        cls.program = Program(cls.folder / "counters", WORKLOADS / "counters.c",
                              str(cls.folder / "lock.o"))

    @staticmethod
    def counting(function, offset):
        return [(function, rf"{name}\tx\d+, \[x\d+, #{offset}\]", offset)
                for name in ("ldr", "str")]

    def test_fields_are_named(self):
        self.assertEqual(
            self.verdict(self.recording(self.counting("push", 48), self.counting("pop", 56))),
            ("false", "struct queue.head, struct queue.tail"))

    def test_a_mutex_is_not_to_be_split(self):
        recording = self.recording([self.KIND], [self.OWNER])
        self.assertEqual(self.verdict(recording), ("true", "pthread_mutex_t"))
        self.assertIn("contend for a lock", self.run_pmux("c2c", recording))

    def test_a_mutex_is_named_after_the_struct_around_it(self):
        locked = [self.KIND, self.OWNER, *self.counting("push_locked", 48)]
        self.assertEqual(self.verdict(self.recording(locked, locked)),
                         ("true", "struct queue.lock, struct queue.head"))

    def test_a_neighbour_of_a_mutex_can_still_move(self):
        sharing, _ = self.verdict(self.recording([self.OWNER], self.counting("pop", 56)))
        self.assertEqual(sharing, "false")


class Atomics(Threads):
    """The compiler's helper adds to either counter, and no other access shows where they lie."""

    SOURCE = """
        struct stats { _Atomic long hits, misses; char name[%d]; };
        #define COUNT(name) __attribute__((noipa)) void name(struct stats *s) { s->name++; }
        COUNT(hits) COUNT(misses)
        int main(void) { return 0; }
    """

    def names(self, name_bytes, *offsets):
        self.program = Program(self.folder / "stats", self.SOURCE % name_bytes, "-moutline-atomics")
        return self.verdict(self.recording(*([("__aarch64_ldadd8_acq_rel", "ldadd", offset)]
                                             for offset in offsets)))[1]

    def test_their_distance_tells_the_members_apart(self):
        for start in 0, 8, 16:
            self.assertEqual(self.names(56, start, start + 8),
                             "struct stats.hits, struct stats.misses")

    def test_what_could_be_either_member_is_neither(self):
        self.assertEqual(self.names(56, 16, 16), "struct stats")
        # These could be one object's hits and misses, or one's misses and the next one's hits.
        self.assertEqual(self.names(0, 16, 24), "struct stats")
