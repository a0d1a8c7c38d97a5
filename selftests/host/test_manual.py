# SPDX-License-Identifier: GPL-2.0-only
"""The manual and bash completion agree with the tree, and with what pmux says of itself."""

import os
import re
import subprocess
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = CHECKOUT / "Documentation/man"
PMUX = os.environ["PMUX"]


def help_of(*command):
    return subprocess.check_output([PMUX, *command, "--help"], text=True)


def commands():
    return re.findall(r"^  ([a-z0-9-]+)  ", help_of(), re.M)


def source_of(name):
    text = (PAGES / f"{name}.1").read_text()
    twin = re.search(r"^\.so man1/(.*)\.1$", text, re.M)
    return source_of(twin[1]) if twin else text


def anchors_of(page):
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


def complete(line):
    """What bash offers with the cursor at the end of "pmux LINE"."""
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _pmux "$1" "${@: -1}" "${@: -2:1}"; printf '%s\\n' "${COMPREPLY[@]}" """
    return subprocess.check_output(["bash", "-c", script, CHECKOUT / "user/package/completion.bash",
                                    PMUX, *line.split(" ")], text=True).split()


class Pages(unittest.TestCase):
    def test_overview_lists_each_command(self):
        self.assertCountEqual(re.findall(r"^\.TP\n\.B ([a-z0-9-]+)$",
                                         source_of("pmux").replace("\\-", "-"), re.M), commands())

    def test_each_command_has_a_page_with_its_options(self):
        for command in commands():
            with self.subTest(command):
                page = source_of(f"pmux-{command}")
                if "input, symbols and filters are those of" in page:
                    page += source_of("pmux-report")
                page = page.replace("\\-", "-")
                options = set(re.findall(r"--[a-z][a-z0-9-]*", help_of(command))) - {"--help"}
                self.assertEqual({option for option in options if option not in page}, set())

    def test_the_page_for_perf_s_users_has_each_command(self):
        table = (PAGES.parent / "from-perf.md").read_text().split("## Commands")[1].split("## ")[0]
        self.assertCountEqual(set(re.findall(r"`pmux ([a-z0-9-]+)", table)), commands())

    def test_the_readme_lists_each_page(self):
        table = (CHECKOUT / "README.md").read_text().split("## Manual")[1]
        self.assertCountEqual(re.findall(r"\(Documentation/(.*?)\)", table),
                              [page.name for page in PAGES.parent.glob("*.md")])

    def test_groff_has_no_warning(self):
        for page in PAGES.glob("*.1"):
            with self.subTest(page.name):
                done = subprocess.run(["groff", "-t", "-man", "-Tutf8", "-ww", "-z"], text=True,
                                      input=source_of(page.stem), capture_output=True)
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_links_and_paths_lead_somewhere(self):
        for page in CHECKOUT / "README.md", *PAGES.parent.glob("*.md"):
            text = page.read_text()
            for path in re.findall(r"`((?:selftests|user|include)/[\w./-]+)`", text):
                self.assertTrue((CHECKOUT / path).exists(), f"{page.name}: {path}")
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors_of(target))

    def test_the_module_has_the_tool_s_version(self):
        header = (CHECKOUT / "kmod/core/version.h").read_text()
        version = re.search(r'VERSION\s+"(.*)"', header)[1]
        self.assertEqual(subprocess.check_output([PMUX, "--version"], text=True).split()[1],
                         version)


class Completion(unittest.TestCase):
    def test_commands(self):
        self.assertCountEqual(complete(""), commands())
        self.assertCountEqual(complete("re"), ["record", "report", "reg"])

    def test_subcommands(self):
        self.assertEqual(set(complete("mem ")), {"record", "report"})
        self.assertLessEqual({"read", "write", "dump", "run"}, set(complete("reg ")))
        self.assertEqual(set(complete("c2c ")), {"record", "report"})
        self.assertEqual(set(complete("discover ")), {"events", "skid", "sources", "bias", "diff"})
        self.assertIn("--period", complete("c2c record --per"))
        self.assertEqual(complete("record --pe_"), ["--pe_file"])
        self.assertIn("--line-size", complete("c2c --l"))

    def test_each_command_offers_its_options(self):
        for command in set(commands()) - {"mem"}:
            self.assertTrue(complete(f"{command} --"), command)

    def test_sort_keys(self):
        self.assertEqual(complete("report --sort comm,sr"),
                         ["comm,srcline", "comm,srcline_from", "comm,srcline_to"])
        self.assertEqual(complete("mem report -s fi"), ["field"])
        self.assertEqual(complete("diff -s d")[:2], ["dso", "data_src"])
        self.assertEqual(complete("top --sort ti"), ["tid"])
        self.assertEqual(complete("record -s ti"), [])

    def test_options(self):
        self.assertEqual(complete("--v"), ["--version"])
        self.assertEqual(set(complete("stat --per")),
                         {"--per-cpu", "--per-core", "--per-thread", "--per-cgroup"})
        self.assertIn("--sort", complete("mem report --so"))

    def test_names_in_a_list(self):
        self.assertIn("cycles,{ld_spec", complete("record -e cycles,{ld_s"))
        self.assertIn("imix", complete("stat -m im"))
        self.assertNotIn("imix", complete("stat -e im"))
        self.assertLessEqual({"ipc", "inst_retired", "imix"}, set(complete("man i")))

    def test_formats(self):
        self.assertEqual(complete("export --format "), ["pprof", "firefox", "bolt", "llvm", "gcov"])

    def test_the_command_to_run(self):
        self.assertIn("sleep", complete("stat -- slee"))
        self.assertEqual(complete("stat -- ls --per"), [])
