# SPDX-License-Identifier: GPL-2.0-only
"""The linter's check of the direction of includes catches what it should."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "lint"))

import layers  # noqa: E402

SOUND = {
    layers.MANUAL: "| `user/cli/` | Options | All |\n| `user/hist/` | Sums | `util` |\n"
                   "| `user/util/` | Text | Nothing |\n",
    "include/abi.h": "",
    "user/cli/main.c": '#include "hist/hist.h"\n',
    "user/hist/hist.h": '#include "abi.h"\n#include "hist/keys.h"\n#include "util/text.h"\n',
    "user/util/text.h": "#include <stdio.h>\n",
}


def complaints(changes):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (SOUND | changes).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        return "\n".join(layers.complaints(Path(folder)))


class Layers(unittest.TestCase):
    def test_a_sound_tree(self):
        self.assertEqual(complaints({}), "")

    def test_an_include_upwards(self):
        for header in "hist/hist.h", "../hist/hist.h":
            self.assertIn("user/util/text.h:2: user/util/ may not use",
                          complaints({"user/util/text.h": f'\n#include "{header}"\n'}))

    def test_a_table_that_allows_a_cycle(self):
        table = SOUND[layers.MANUAL].replace("Nothing", "`hist`")
        self.assertIn("a cycle", complaints({layers.MANUAL: table}))

    def test_a_directory_that_the_manual_lacks(self):
        self.assertIn("user/top/ has no row", complaints({"user/top/top.c": ""}))

    def test_a_crowded_directory(self):
        files = {f"user/util/{number}.c": "" for number in range(layers.MAX_FILES)}
        self.assertIn("files are more than", complaints(files))
