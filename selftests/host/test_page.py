# SPDX-License-Identifier: GPL-2.0-only
"""The HTML report, drawn and clicked in headless Chromium."""

import html
import json
import re
import subprocess

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import PERIOD, Recording
from synthetic.program import WORKLOADS, Program

HOSTILE = "</script><b>x"
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(each => each.textContent);
const click = (selector, text) => all(selector).find(each => each.textContent == text).click();
const answer = (() => { %s })();
document.body.textContent = `@@${JSON.stringify(answer)}@@`;
</script>"""


class Page(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "counters", WORKLOADS / "counters.c")

    def setUp(self):
        """produce() has 60 samples and consume() 20, on one line. A thread's name is markup."""
        recording = Recording(spe.N1)
        recording.spe()
        self.program.map_into(recording)
        for cpu, (function, comm, turns) in enumerate((("produce", HOSTILE, 30),
                                                       ("consume", "consumer", 10))):
            recording.comm(comm, tid=101 + cpu)
            load, store = (self.program.instruction(function, name + r"\tx\d+, \[x\d+\]")
                           for name in ("ldr", "str"))
            common = {"tid": 101 + cpu, "va": self.program["packed"] + 8 * cpu, "latency": 80,
                      "events": spe.HIT | spe.L1_REFILL}
            recording.trace(b"".join(
                spe.record(load, spe.LOAD, source=spe.PEER, time=10 * turn + 10, **common) +
                spe.record(store, spe.STORE, time=10 * turn + 11, **common)
                for turn in range(turns)), cpu)
        self.run_pmux("report --html page.html", recording)
        self.page = (self.folder / "page.html").read_text()

    def ask(self, script):
        """What the script returns, once the page has drawn itself."""
        probed = self.folder / "probed.html"
        probed.write_text(self.page + PROBE % script)
        done = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
             f"--user-data-dir={self.folder}/profile", "--dump-dom", probed.as_uri()],
            capture_output=True, text=True, check=True)
        self.assertNotIn(":CONSOLE", done.stderr)
        return json.loads(html.unescape(re.search(r"<body>@@(.*)@@", done.stdout)[1]))

    def test_it_needs_no_other_file(self):
        self.assertEqual(re.findall(r'\b(?:src|href)="[^#]|url\(|@import', self.page), [])

    def test_each_section_is_filled(self):
        sections = self.ask("return Object.fromEntries(all('section').map("
                            "each => [each.id, each.textContent]));")
        for section, words in {
                "summary": ["80 samples in 2 functions"], "quality": ["SPE records80"],
                "flame": ["produce", "consume"], "functions": ["produce", "75.00%"],
                "latency": ["Peer CPU"], "activity": ["Samples in each", "produce"],
                "sharing": ["false sharing", "packed.produced", "packed.consumed"]}.items():
            for word in words:
                self.assertIn(word, sections[section])

    def test_the_flame_graph_zooms(self):
        before, zoomed, after = self.ask("""
            const frames = () => texts('#flame button'), before = frames();
            click('#flame button', 'consumer');
            const zoomed = frames();
            click('#flame button', 'Reset zoom');
            return [before, zoomed, frames()];""")
        self.assertLessEqual({"produce", "consume"}, set(before))
        self.assertEqual({"produce", "consume"} & set(zoomed), {"consume"})
        self.assertEqual(after, before)

    def test_hot_spots_sort_and_open(self):
        before, after, details = self.ask("""
            const order = () => texts('#functions tr.opens').map(row => /produce/.test(row));
            const before = order();
            click('#functions th', 'Function');
            const after = order();
            all('#functions tr.opens')[0].click();
            return [before, after, texts('#functions tr.details:not([hidden])')];""")
        self.assertEqual((before, after), ([True, False], [False, True]))
        self.assertRegex(details[0], r"(?s)counters\.c:\d+.*ldr\s+x\d")

    def test_a_sample_weighs_its_period(self):
        recording = Recording()
        event = recording.event(PERIOD)
        self.program.map_into(recording)
        for time, (function, period) in enumerate([("produce", 25)] * 4 + [("consume", 900)]):
            recording.sample(event, self.program[function], time=1000 * time, period=period)
        self.run_pmux("report --html page.html", recording)
        self.page = (self.folder / "page.html").read_text()
        frames, rows, (activity,) = self.ask("""return [
            Object.fromEntries(all('#flame .frames button').map(
                each => [each.textContent, [each.style.width, each.title]])),
            texts('#functions tr.opens'), texts('#activity')];""")
        self.assertEqual([frames[name][0] for name in ("all", "consume", "produce")],
                         ["100%", "90%", "10%"])
        self.assertIn("900 events, 90.00%", frames["consume"][1])
        self.assertRegex(rows[0], "^consume.*90.00%")
        self.assertRegex(activity, "Events in each .* the tallest bar is 900")

    def test_names_stay_text(self):
        frames, injected = self.ask("""return [texts('#flame button'),
                                               texts('b').filter(text => text.startsWith('x'))];""")
        self.assertIn(HOSTILE, frames)
        self.assertEqual(injected, [])
