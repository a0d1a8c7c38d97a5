# SPDX-License-Identifier: GPL-2.0-only
"""Where reports find the very file that was recorded, and where they must not look."""

import os
import shutil
import struct
import subprocess

from synthetic.case import Case
from synthetic.perfdata import PID, Recording, padded, record
from synthetic.program import Program, binutils


class Files(Case):
    """Each test has a home of its own."""

    def setUp(self):
        self.folder = type(self).folder / self.id().rpartition(".")[2]
        self.folder.mkdir()

    def build(self, function, *flags):
        return Program(self.folder / "prog", f"int {function}(void) {{ return 7; }}\n"
                       "int main(void) { return 0; }\n", *flags)

    def recording(self, program, function, path=""):
        recording = Recording()
        program.map_into(recording, path)
        recording.sample(recording.event(), program[function])
        return recording

    def add_with_perf(self, program):
        subprocess.run(["perf", "buildid-cache", "--add", program.path], check=True,
                       env=os.environ | {"HOME": str(self.folder)})


class Cache(Files):
    def test_what_perf_kept_names_a_rebuilt_program(self):
        program = self.build("first")
        self.add_with_perf(program)
        self.build("second")
        self.assertEqual(self.by("sym,srcline", self.recording(program, "first")),
                         {("first", "prog.c:1"): 1})
        self.assertEqual(self.said, "")

    def test_what_perf_kept_names_a_program_that_was_stripped(self):
        program = self.build("first")
        self.add_with_perf(program)
        binutils("strip", program.path, "-o", self.folder / "stripped")
        (self.folder / "stripped").rename(program.path)
        self.assertEqual(self.by("sym", self.recording(program, "first")), {"first": 1})

    def test_a_hard_link_that_was_written_over_gives_no_names(self):
        other = self.build("second").path.read_bytes()
        program = self.build("first")
        self.add_with_perf(program)
        program.path.write_bytes(other)
        self.assertEqual(self.by("sym", self.recording(program, "first")), {"[prog]": 1})


class OnePath(Files):
    def run_at(self, recording, event, program, function, time, generation):
        """With an inode in place of a build id, as perf has it by default."""
        offset, address, size = program.code
        head = struct.pack("<iiQQQIIQQII", PID, PID, program.base + address, size, offset, 8, 1,
                           program.path.stat().st_ino, generation, 5, 2)
        recording.side(10, head + padded(str(program.path)), 2, time=time)
        recording.sample(event, program[function], time=time + 1)

    def test_perf_s_list_names_only_the_last_file(self):
        recording = Recording()
        event = recording.event()
        for number, function in enumerate(["first", "second"], 1):
            program = self.build(function)
            self.run_at(recording, event, program, function, 10 * number, number)
        recording.records.append(record(67, struct.pack("<i24s", -1, program.build_id) +
                                        padded(str(program.path)) + bytes(4), 2))
        self.assertEqual(self.by("sym", recording), {"[prog]": 1, "second": 1})
        self.assertIn("was replaced during the recording", self.said)

    def test_notes_name_each_file_that_an_inode_held(self):
        recording = Recording()
        event = recording.event()
        for time, function in (10, "first"), (20, "second"):
            program = self.build(function)
            self.add_with_perf(program)
            self.run_at(recording, event, program, function, time, 0)
            recording.note(8, struct.pack("<QIIQB3x20s", time, 8, 1, program.path.stat().st_ino,
                                          20, program.build_id))
        self.assertEqual([each["sym"] for each in self.samples(recording)], ["first", "second"])


class Symfs(Files):
    def test_this_machine_s_file_is_not_used(self):
        root = self.folder / "root"
        root.mkdir()
        recording = self.recording(self.build("first", "-Wl,--build-id=0x1234"), "first")
        self.build("impostor", "-Wl,--build-id=0x1234")
        self.assertEqual(self.by("sym", recording, "--symfs", root), {"[prog]": 1})
        self.assertIn(f"under {root}", self.said)

    def test_links_stay_inside(self):
        root = self.folder / "root"
        inside = root / self.folder.relative_to("/")
        inside.mkdir(parents=True)
        (root / "opt").symlink_to(self.folder)
        (root / "up").symlink_to("../" * 20 + str(self.folder))
        program = self.build("first", "-Wl,--build-id=none")
        shutil.move(program.path, self.folder / "saved")
        self.build("impostor", "-Wl,--build-id=none")
        (root / "loop").symlink_to("loop")
        for name in "[prog]", "first":
            for path in "/opt/prog", "/up/prog":
                self.assertEqual(self.by("sym", self.recording(program, "first", path),
                                         "--symfs", root), {name: 1})
            shutil.copy(self.folder / "saved", inside / "prog")
        self.assertEqual(self.by("sym", self.recording(program, "first", "/loop/prog"),
                                 "--symfs", root), {"[prog]": 1})
