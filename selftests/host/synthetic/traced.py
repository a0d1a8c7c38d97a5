# SPDX-License-Identifier: GPL-2.0-only
"""Running a program of ../programs under an emulator, to know what each access truly touched.

The addresses come from the emulator's registers and objdump's text, and the objects and their
layouts from the program itself (facts.h). Nothing here reads DWARF.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import spe
from .perfdata import PID, Recording
from .program import Program

ENTER = Path(__file__).resolve().parents[2] / "vm/enter"
ACCESS = re.compile(r"^ *(\w+):\t(ld\w+|st\w+|cas\w*|swp\w*)\t(.*)\[(x\d+|sp)"
                    r"(?:, (#-?\w+|[xw]\d+)(?:, (\w+)(?: #(\d))?)?)?\]", re.M)
SCALARS = {"char": 1, "unsigned char": 1, "short": 2, "int": 4, "float": 4}
# The members of these are not stated, so any name inside one goes unjudged.
OPAQUE = ("library", "vtable")

Step = tuple[str, str]  # the name of a member, and its type


@dataclass(frozen=True)
class Access:
    pc: int
    address: int
    most_bytes: int
    stores: bool
    # The type of the object there, the offset in it and the name of its variable; or None.
    truth: tuple[str, int, str] | None


def plain(type_name: str) -> str:
    """As the programs' facts and every compiler can agree to write it."""
    name = re.sub(r"^(struct|class) |(?<=long) int|(?<=short) int", "", type_name)
    return re.sub(r"^std::pair<(const long|long const), Particle>$", "Entry", name)


def _address(operands: tuple[str, ...], registers: list[int]) -> int:
    base, offset, extension, shift = operands
    address = registers[31 if base == "sp" else int(base[1:])]
    if offset[:1] not in ("x", "w"):
        return address + int(offset[1:] or "0", 0)
    index = registers[int(offset[1:])]
    if offset[0] == "w":
        index &= 0xFFFFFFFF
        index -= (index >> 31 << 32) * (extension == "sxtw")
    return (address + (index << int(shift or 0))) % 2**64


def _most_bytes(moved: str) -> int:
    if "{" in moved:
        return 64
    return sum({"q": 16, "w": 4, "s": 4}.get(name[0], 8) for name in moved.split())


class Trace:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.sizes: dict[str, int] = {}
        self.members: dict[str, list[tuple[int, str, str]]] = {}
        self.objects: list[tuple[range, str, str]] = []
        log = program.path.with_suffix(".trace")
        facts = iter(subprocess.check_output(
            [ENTER, "--bind", log.parent, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu",
             "-one-insn-per-tb", "-d", "cpu,nochain", "-D", log,
             "-dfilter", f"{program.code[1]:#x}+{program.code[2]:#x}", program.path],
            text=True).splitlines())
        code = {int(found[0], 16): found[1:] for found in ACCESS.findall(program.listing)}
        self.accesses = []
        for state in log.read_text().split(" PC=")[1:]:
            pc = int(state[:16], 16)
            if pc == program["fact"]:
                self._learn(*next(facts).split("|"))
            if pc in code:
                name, moved = code[pc][:2]
                address = _address(code[pc][2:], [int(value, 16) for value in
                                                  re.findall(r"(?:X\d\d|SP)=(\w+)", state)])
                self.accesses.append(Access(pc, address, _most_bytes(moved), name[:2] != "ld",
                                            self._object_at(address)))

    def _learn(self, kind: str, *words: str) -> None:
        if kind == "size":
            self.sizes[plain(words[0])] = int(words[1])
        elif kind == "member":
            self.members.setdefault(plain(words[0]), []).append(
                (int(words[2]), words[1], plain(words[3])))
        elif kind == "object":
            start = int(words[1], 16)
            self.objects.append((range(start, start + int(words[2])), plain(words[0]), words[3]))

    def _size(self, type_name: str) -> int:
        return self.sizes.get(type_name) or SCALARS.get(type_name, 8)

    def _object_at(self, address: int) -> tuple[str, int, str] | None:
        for place, type_name, variable in reversed(self.objects):
            if address in place:
                offset = (address - place.start) % self._size(type_name)
                return (type_name, offset, variable) if type_name else None
        return None

    def _steps(self, type_name: str, offset: int) -> Iterator[Step]:
        """From an object inwards, to the byte at this offset."""
        members = [each for each in self.members.get(type_name, []) if each[0] <= offset]
        if members:
            start, name, inner = max(members, key=lambda each: each[0])
            inner = inner.removesuffix("[]")
            yield name, inner
            yield from self._steps(inner, (offset - start) % self._size(inner))

    def _follows(self, owner: str, first: str, last: str, distance: int) -> bool:
        starts = {name: start for start, name, _ in self.members.get(owner, [])}
        return not {first, last} <= set(starts) or 0 <= starts[last] - starts[first] < distance

    def is_true(self, access: Access, type_name: str, field: str | None) -> bool:
        """Any type on the way in to the byte will do, with the members that lead on from it."""
        if access.truth is None:
            return True
        outermost, offset, variable = access.truth
        if outermost == "Entry" and "_Rb_tree_node<" in type_name:  # the map's node around it
            member, _, field = (field or "").partition(".")
            return member == "_M_storage" and (not field or self.is_true(access, "Entry", field))
        steps = [("", outermost), *self._steps(outermost, offset)]
        path, _, last = re.sub(r"_vptr[.$]\w+", "_vptr", field or "").partition("..")
        said = [] if field == "[unknown]" else list(filter(None, path.replace("[]", "").split(".")))
        for at, (_, owner) in enumerate(steps):
            if owner in OPAQUE and type_name != "[spill]":
                return True
            if owner != plain(type_name):
                continue
            if owner not in self.members:
                return said in ([], [variable])
            true = [name for name, _ in steps[at + 1:] if name]
            known = len(true) if steps[-1][1] in OPAQUE else len(said)
            return (bool(said) or field == "[unknown]") and said[:known] == true[:len(said)] and (
                len(said) > 1 or not last or
                self._follows(owner, said[0], last, access.most_bytes + self._size(steps[-1][1])))
        return False

    def recording(self) -> Recording:
        """With a record of every load and store that the program's own code made."""
        recording = Recording()
        recording.spe()
        recording.comm("prog")
        self.program.map_into(recording)
        recording.trace(b"".join(
            spe.record(access.pc, spe.STORE if access.stores else spe.LOAD, tid=PID,
                       va=access.address) for access in self.accesses))
        return recording
