# SPDX-License-Identifier: GPL-2.0-only
"""usage: json_keys.py PAGE TEST DIRECTORY

Hold real output against the tables of Documentation/json.md, in both directions. The host's test
imports this. A guest runs it on a directory of outputs, each of which follows a line
"ANCHOR FORMAT NAMES COMMAND".
"""

import csv
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The tables with keys that need the module, by the test that must see all of their keys.
OWNERS = dict.fromkeys((
    "stat---json", "results", "stat--x-and--j", "a-timeline", "list", "man", "test", "a-cause",
    "version", "monitor", "a-session", "record---dry-run", "reg-read-dump-and-decode", "a-value",
    "reg-write-and-restore", "reg-list", "reg-probe", "reg-diff", "reg-run", "selftest",
    "a-self-test", "discover", "discover-diff", "board-report",
), "manual_keys.sh") | {"a-cores-lists": "discover_unknown.sh"}
HOST = "test_json_keys.py"  # which owns the others
FORMATS = {"Keys": "json", "Columns": "csv"}
ARRAY = "[]"
Steps = tuple[str, ...]


class Entry(NamedTuple):
    """A key in a table or, if it has a link, the place of another table's keys."""

    anchor: str
    steps: Steps
    link: str = ""

    def __str__(self) -> str:
        return f"#{self.anchor}: {spell(self.steps)}" + f" -> #{self.link}" * bool(self.link)


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def spell(steps: Steps) -> str:
    return ".".join(steps).replace("." + ARRAY, ARRAY)


def paths_in(cell: str) -> list[Steps]:
    return [tuple(re.findall(r"\[\]|[^.[]+", path)) for path in re.findall(r"`(.+?)`", cell)]


def entries_of(anchor: str, places: str, keys: str) -> Iterator[Entry]:
    link = re.fullmatch(r"\[.*\]\(#(.*)\)", keys)
    for place in paths_in(places) or [()]:
        if link:
            yield Entry(anchor, place, link[1])
        else:
            yield from (Entry(anchor, place + key) for key in paths_in(keys))


def leaves(value: object, steps: Steps = ()) -> Iterator[tuple[Steps, bool]]:
    """Each path, and whether it ends in a value and not in an empty array or object."""
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from leaves(each, (*steps, key))
    elif isinstance(value, list) and value:
        for each in value:
            yield from leaves(each, (*steps, ARRAY))
    elif isinstance(value, list):
        yield (*steps, ARRAY), False
    else:
        yield steps, not isinstance(value, dict)


def printed(form: str, output: str) -> set[tuple[Steps, bool]]:
    if form == "csv":
        return {((column,), True) for column in next(csv.reader(output.splitlines()))}
    found = set()
    while output:
        value, end = json.JSONDecoder().raw_decode(output)
        output = output[end:].lstrip()
        for each in value if isinstance(value, list) else [value]:
            found |= set(leaves(each))
    return found


def fits(documented: Steps, steps: Steps) -> bool:
    return len(documented) == len(steps) and all(
        wanted == step or (step != ARRAY and wanted != wanted.lower() and
                           step.startswith(re.split("[A-Z]", wanted)[0]))
        for wanted, step in zip(documented, steps))


class Reference:
    def __init__(self, page: Path) -> None:
        self.tables: dict[tuple[str, str], list[Entry]] = {}
        self.seen: set[tuple[str, Entry]] = set()
        for heading, text in re.findall(r"^##+ (.*)\n((?:(?!#).*\n)*)", page.read_text(), re.M):
            for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
                self.add_table(anchor_of(heading), table)

    def add_table(self, anchor: str, table: str) -> None:
        titles, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]]
                            for line in table.splitlines())
        self.tables[anchor, FORMATS[titles[-2]]] = [
            entry for *places, keys, _ in rows
            for entry in entries_of(anchor, "".join(places), keys)]

    def keys(self, anchor: str, form: str,
             linked: bool = False) -> Iterator[tuple[Steps, list[Entry]]]:
        """Each path that a table allows, with the entries that lead to it."""
        for entry in self.tables[anchor, "json" if linked else form]:
            inner = self.keys(entry.link, form, True) if entry.link else [((), [])]
            for rest, entries in inner:
                steps = entry.steps + rest
                if form == "json":
                    yield steps, [entry, *entries]
                elif steps[1:] in ((), (ARRAY,)):
                    yield steps[:1], [entry, *entries]

    def undocumented(self, anchor: str, form: str, names: str, output: str) -> list[str]:
        """The keys of this output that the table lacks. Those that it has now count as printed.

        Among fixed keys, a name would excuse any key at all, so there it must be one of the
        names, which have commas between them.
        """
        keys, unknown = list(self.keys(anchor, form)), []
        for steps, has_value in printed(form, output):
            found = [(path, entries) for path, entries in keys if path == steps] or [
                (path, entries) for path, entries in keys
                if fits(path if has_value else path[:len(steps)], steps) and
                (not path[0].isupper() or steps[0] in names.split(","))]
            if not found:
                unknown.append(spell(steps))
            self.seen |= {(form, entry) for path, entries in found if len(path) == len(steps)
                          for entry in entries}
        return sorted(unknown)

    def unprinted(self, owner: str) -> list[str]:
        """What that test's tables have, and no output had."""
        due = set()
        for (anchor, form), entries in self.tables.items():
            if OWNERS.get(anchor, HOST) != owner:
                continue
            due |= {(form, entry) for entry in entries}
            if form == "csv":
                due |= {(form, entry) for _, chain in self.keys(anchor, form) for entry in chain}
        assert due, f"{owner} owns no table"
        return sorted(f"{form} {entry}" for form, entry in due - self.seen)


def main(page: Path, test: str, outputs: Path) -> int:
    reference, faults = Reference(page), []
    for path in sorted(outputs.iterdir()):
        title, output = path.read_text().split("\n", 1)
        anchor, form, names, command = title.split(" ", 3)
        faults += [f"'{command}' printed {key}, which #{anchor} lacks"
                   for key in reference.undocumented(anchor, form, names, output)]
    faults += [f"nothing printed {entry}" for entry in reference.unprinted(test)]
    print(*faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
