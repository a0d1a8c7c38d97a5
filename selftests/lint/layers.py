# SPDX-License-Identifier: GPL-2.0-only
"""usage: layers.py [CHECKOUT]

Check that includes go one way between the directories of kmod/ and of user/. The tables of
Documentation/architecture.md say which directory may use which, so they cannot go stale.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MANUAL = "Documentation/architecture.md"
ROW = re.compile(r"^\| `((?:kmod|user)(?:/\w+)?)/` \|.*\|(.*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s*"(.*?)"')
# A directory with more than this does more than one job.
MAX_FILES = 45

Layers = dict[Path, set[Path]]


def read_layers(root: Path) -> Layers:
    """Each directory, and those that its row's last cell names."""
    rows = {Path(name): uses for name, uses in ROW.findall((root / MANUAL).read_text())}
    layers = {}
    for directory, uses in rows.items():
        half = Path(directory.parts[0])
        if uses.strip() == "All":
            layers[directory] = {each for each in rows if each.parent == half} - {directory}
        else:
            layers[directory] = {half / name for name in re.findall(r"`(\w+)`", uses)}
    return layers


def wrong_includes(root: Path, source: Path, allowed: set[Path]) -> Iterator[str]:
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        if not include or (root / "include" / include[1]).exists():
            continue
        used = Path(source.parts[0], include[1]).parent
        if used != source.parent and used not in allowed:
            yield f"{source}:{number}: {source.parent}/ may not use {used}/; see {MANUAL}"


def complaints(root: Path) -> Iterator[str]:
    layers = read_layers(root)
    try:
        graphlib.TopologicalSorter(layers).prepare()
    except graphlib.CycleError as error:
        yield f"{MANUAL}: a cycle: {', '.join(map(str, error.args[1]))}"
    sources = sorted(path.relative_to(root) for half in ("kmod", "user")
                     for path in (root / half).rglob("*.[ch]") if not path.match("*.mod.c"))
    for directory in sorted({source.parent for source in sources} | set(layers)):
        inside = [source for source in sources if source.parent == directory]
        if directory not in layers:
            yield f"{MANUAL}: {directory}/ has no row"
            continue
        if not (root / directory).is_dir():
            yield f"{MANUAL}: there is no {directory}/"
        if len(inside) > MAX_FILES:
            yield f"{directory}/: {len(inside)} files are more than {MAX_FILES}"
        for source in inside:
            yield from wrong_includes(root, source, layers[directory])


if __name__ == "__main__":
    sys.exit("\n".join(complaints(Path(*sys.argv[1:]))) or 0)
