# SPDX-License-Identifier: GPL-2.0-only
"""Where reports find the very file that was recorded, and where they must not look."""

import os
import random
import shutil
import struct
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock
from urllib.parse import unquote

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


class Debuginfod(Files):
    """Against a server of our own, on the loopback address."""

    def setUp(self):
        super().setUp()
        self.served, self.asked = served, asked = {}, []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(unquote(self.path))
                body = served.get(asked[-1], b"")
                self.send_response(200 if body else 404)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.shutdown)
        self.enterContext(mock.patch.dict(os.environ, {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{self.server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(self.folder / "downloads"), "no_proxy": "*"}))

    def publish(self):
        """Leaves the program stripped, and its source and debug file only on the server."""
        program = self.build("first")
        self.prefix = f"/buildid/{program.build_id.hex()}/"
        debug = self.folder / "prog.debug"
        binutils("objcopy", "--only-keep-debug", program.path, debug)
        binutils("strip", program.path)
        for name, path in (("debuginfo", debug), ("executable", program.path),
                           (f"source{program.source}", program.source)):
            self.served[self.prefix + name] = path.read_bytes()
        debug.unlink()
        program.source.unlink()
        return program, self.recording(program, "first")

    def test_a_stripped_program_gets_names_and_lines_once(self):
        _, recording = self.publish()
        for _ in range(2):
            self.assertEqual(self.by("sym,srcline", recording), {("first", "prog.c:1"): 1})
            self.assertEqual((self.asked, self.said), ([self.prefix + "debuginfo"], ""))

    def test_a_missing_program_is_annotated_and_archived(self):
        program, recording = self.publish()
        program.path.unlink()
        text = self.run_pmux("annotate", recording, "--symfs", self.folder)
        self.assertRegex(text, r"(?s)return 7;.*mov +w0, #0x7")
        self.assertEqual((sorted(self.asked), self.said), (sorted(self.served), ""))
        self.run_pmux("archive", recording)
        del os.environ["DEBUGINFOD_URLS"]
        self.assertEqual(self.run_pmux("annotate", self.folder / "pmux-archive.data"), text)

    def test_nothing_is_asked_without_the_variable(self):
        _, recording = self.publish()
        os.environ["DEBUGINFOD_URLS"] = " "
        self.assertNotIn("first", self.by("sym", recording))
        del os.environ["DEBUGINFOD_URLS"]
        self.assertNotIn("first", self.by("sym", recording))
        self.assertEqual(self.asked, [])
        self.assertFalse((self.folder / "downloads").exists())

    def test_nothing_is_asked_about_what_is_here_or_has_no_build_id(self):
        self.run_pmux("annotate", self.recording(self.build("first"), "first"))
        program = self.build("first", "-Wl,--build-id=none")
        program.path.unlink()
        for program.build_id in b"", b"a stamp, of 16 b" + b"pmux":
            self.run_pmux("annotate", self.recording(program, "first"))
        self.assertEqual(self.asked, [])

    def test_another_build_s_file_is_not_used(self):
        program, recording = self.publish()
        stripped = program.path.read_bytes()
        self.served[self.prefix + "debuginfo"] = self.build("impostor").path.read_bytes()
        program.path.write_bytes(stripped)
        self.assertNotIn("impostor", self.by("sym", recording))
        self.assertIn("belongs to another build", self.said)

    def test_a_file_that_the_server_lacks_is_no_failure(self):
        _, recording = self.publish()
        self.served.clear()
        self.assertNotIn("first", self.by("sym", recording))
        self.assertEqual(self.asked, [self.prefix + "debuginfo"])
        self.assertNotIn("debuginfod failed", self.said)

    def test_a_server_that_does_not_answer_is_waited_for_once(self):
        recording = Recording()
        event = recording.event()
        for number in range(1, 4):
            recording.mmap(f"/none/lib{number}.so", number << 32, 4096,
                           build_id=bytes([number] * 20))
            recording.sample(event, number << 32)
        self.server.shutdown()
        os.environ.update(DEBUGINFOD_TIMEOUT="1", DEBUGINFOD_RETRY_LIMIT="0")
        self.assertEqual(len(self.by("sym", recording)), 3)
        self.assertEqual(self.said.count("debuginfod failed"), 1)
        self.server.socket.setblocking(False)
        self.server.socket.accept()[0].close()
        self.assertRaises(BlockingIOError, self.server.socket.accept)


class Changes(Files):
    """script stops at a full pipe with most of its work to do, and then a file changes."""

    def long_recording(self, program):
        recording = Recording()
        event = recording.event()
        program.map_into(recording)
        for time in range(20000):
            recording.sample(event, program["first"], time=10 + time)
        recording.sample(event, program["main"], time=10**6)
        return self.save(recording)

    def script_during(self, path, change, *more):
        with subprocess.Popen([os.environ["PMUX"], "script", "--threads=1", "-i", path, *more],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0,
                              env=os.environ | {"HOME": str(self.folder)}) as running:
            running.stdout.read(1)
            change()
            text, said = running.communicate()
        self.text, self.said = text.decode(errors="replace"), said.decode()
        return running.returncode

    def test_a_recording_that_is_cut_short(self):
        path = self.long_recording(self.build("first"))
        self.assertEqual(self.script_during(path, lambda: os.truncate(path, 0)), 1)
        self.assertIn(f"'{path}' was cut short while it was being read", self.said)

    def test_a_recording_that_is_written_over(self):
        program = self.build("first")
        for seed in range(5):
            path = self.long_recording(program)
            other, dice = bytearray(path.read_bytes()), random.Random(seed)
            for at in dice.sample(range(len(other)), len(other) // 200):
                other[at] = dice.randrange(256)
            with open(path, "r+b", buffering=0) as out:
                self.assertEqual(self.script_during(path, lambda: out.write(other)), 1)
            self.assertIn("changed while it was being read", self.said)

    def test_a_recording_that_grows_or_is_replaced(self):
        def grow_and_replace():
            with open(path, "ab") as out:
                out.write(bytes(9000))
            (self.folder / "new").write_text("new")
            (self.folder / "new").rename(path)

        path = self.long_recording(self.build("first"))
        self.assertEqual((self.script_during(path, grow_and_replace), self.said), (0, ""))
        self.assertEqual(len(self.text.splitlines()), 20001)

    def test_a_program_that_is_cut_short(self):
        program = self.build("first")
        path = self.long_recording(program)
        self.assertEqual(self.script_during(path, lambda: os.truncate(program.path, 0),
                                            "-F", "ip,sym,srcline"), 0)
        self.assertIn("main", self.text)
        self.assertIn("prog changed while it was being read", self.said)
