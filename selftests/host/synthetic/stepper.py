# SPDX-License-Identifier: GPL-2.0-only
"""Stepping through an arm64 program that has no conditional branch, to know its true stacks.

Only what bears on frames is carried out: calls, returns, copies and the stack pointer's use.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .perfdata import words
from .program import Program

TOP, SIGNATURE = 0xFFFFF0000000, 0x2D << 48
ACCESS = re.compile(r"(ld|st)[rp] (x\d+)(?:, (x\d+))?, \[sp(?:, #(-?\d+))?\](!)?(?:, #(-?\d+))?$")
SUM = re.compile(r"(add|sub|mov) (sp|x29), (sp|x29)(?:, #(\w+))?$")
NAMES = (*(f"x{number}" for number in range(31)), "sp", "pc")


@dataclass(frozen=True)
class Moment:
    """The state just before an instruction."""

    instruction: str
    functions: list[str]  # the outermost first
    registers: list[int]  # in perf's order
    stack: bytes
    chain: list[int]  # as following frame pointers gives it


def _carry_out(text: str, registers: dict[str, int], memory: dict[int, int]) -> None:
    if access := ACCESS.match(text):
        way, first, second, offset, writes_back, later = access.groups()
        address = registers["sp"] + int(offset or 0)
        for at, name in zip((address, address + 8), filter(None, (first, second))):
            if way == "ld":
                registers[name] = memory[at]
            else:
                memory[at] = registers[name]
        registers["sp"] = address if writes_back else registers["sp"] + int(later or 0)
    elif total := SUM.match(text):
        sign = -1 if total[1] == "sub" else 1
        registers[total[2]] = registers[total[3]] + sign * int(total[4] or "0", 0)
    elif copy := re.fullmatch(r"mov (x\d+), (x\d+)", text):
        registers[copy[1]] = registers[copy[2]]
    elif text in ("paciasp", "autiasp") and registers["x30"]:
        registers["x30"] ^= SIGNATURE


def moments(program: Program) -> Iterator[Moment]:
    """One for each instruction that main() runs."""
    code = {program.base + int(address, 16): " ".join(text.split("//")[0].split())
            for address, text in re.findall(r"^ *(\w+):\t(.*)$", program.listing, re.M)}
    registers = dict.fromkeys(NAMES, 0) | {"sp": TOP, "pc": program["main"]}
    memory: dict[int, int] = {}
    functions = ["main"]
    while functions:
        text, frame, chain = code[registers["pc"]], registers["x29"], [registers["pc"]]
        while memory.get(frame + 8):
            frame, chain = memory[frame], [*chain, memory[frame + 8] & ~SIGNATURE]
        yield Moment(text, functions, list(registers.values()),
                     words(*(memory.get(at, 0) for at in range(registers["sp"], TOP, 8))), chain)
        registers["pc"] += 4
        if branch := re.match(r"(bl?) \w+ <(\w+)>", text):
            if branch[1] == "bl":
                registers["x30"] = registers["pc"]
            functions = [*functions[:None if branch[1] == "bl" else -1], branch[2]]
            registers["pc"] = program[branch[2]]
        elif text == "ret":
            registers["pc"], functions = registers["x30"], functions[:-1]
        else:
            _carry_out(text, registers, memory)
