# SPDX-License-Identifier: GPL-2.0-only
"""Each linter on each file that it suits. A clean verdict is remembered until its inputs change."""

import functools
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

VERDICTS = Path(os.environ["PMUX_CACHE"]) / "lint"
LINUX = Path(os.environ["LINUX_SOURCE"])
KERNEL = Path(os.environ["KERNEL"])
MAKE = ("make", "-s", "O=build/lint", "CROSS_COMPILE=aarch64-linux-gnu-", "WERROR=1")
VERSIONS = Path("selftests/lint/versions.py")
LAYERS = Path("selftests/lint/layers.py")
PAGE = Path("user/page")
SOURCE_FOLDERS = (".ci", "Documentation", "include", "kmod", "selftests", "user")
NOT_SOURCE = re.compile(r"/corpus/|/__pycache__/|/answers\.h$|\.(mod\.c|i|o|ko|cmd)$")
INCLUDE_FOLDERS = ("include", "user", "selftests", "selftests/board")

# checkpatch's advice to use what only the kernel has.
KERNEL_ONLY = ("PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_FALLTHROUGH,SSCANF_TO_KSTRTO,STRCPY,STRNCPY,"
               "VOLATILE,CONST_STRUCT,ARRAY_SIZE,ENOSYS")
# What checkpatch misreads, and in which files.
WAIVERS = {
    # A register's number is part of the instruction, so a macro makes a case of each.
    "COMPLEX_MACRO,MACRO_ARG_UNUSED,MACRO_WITH_FLOW_CONTROL,TRAILING_SEMICOLON":
        ("kmod/pmu/brbe.c", "kmod/pmu/regs.c", "kmod/raw/regs.c", "kmod/core/sysreg.h"),
    # Macros that are lists: of a table's rows, of initializers or of attributes.
    "COMPLEX_MACRO,MACRO_ARG_UNUSED":
        ("include/armpmu_x_reg*.h", "include/*_events.h", "model/events.c", "cli/input_options.h",
         "report/report_print.c", "cli/record_options.c",
         "cli/report_common.h", "record/plan.c", "cli/target_options.h", "util/base.h"),
    # Macros that make or declare a function of each loop, or a row of a table.
    "BRACKET_SPACE,COMPLEX_MACRO,LEADING_SPACE,MACRO_ARG_UNUSED,TRAILING_SEMICOLON":
        ("discover/loops.[ch]", "discover/workloads.c"),
    # checkpatch takes a function with for_each in its name for a loop.
    "OPEN_BRACE": ("profile/for_each.c",),
    # Labels that the file's own assembly defines.
    "AVOID_EXTERNS": ("page/page.c", "workloads/route.c", "workloads/kvm-guest.c"),
    # The brackets of a header's name, in __has_include(); a type of QEMU's; a fixture's type.
    "SPACING": ("elf/demangle.c", "model/identity.c", "unit/discover.c"),
    # A struct that has only a typedef's name is one of the cases.
    "NEW_TYPEDEFS": ("programs/fields.c",),
    # Text of many lines, which no one will grep for.
    "SPLIT_STRING": ("unit/stat_*.c", "unit/board_report.c", "report/script_fields.c"),
    # The harness skips a test by returning from it, and names a fixture's type with a macro.
    "MACRO_WITH_FLOW_CONTROL,NEW_TYPEDEFS": ("lib/board.h", "unit/spe_fast_path.c"),
}


@dataclass(frozen=True)
class Check:
    command: Sequence[str | Path]
    inputs: Sequence[Path]

    def verdict(self) -> Path:
        digest = hashlib.sha256(repr(self).encode())
        for path in self.inputs:
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        return VERDICTS / digest.hexdigest()

    def complaints(self) -> str:
        verdict = self.verdict()
        if verdict.exists():
            return ""
        done = subprocess.run(self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, errors="replace")
        if done.returncode:
            return done.stdout or f"{self.command[0]} failed\n"
        verdict.touch()
        return ""


def project_files(*paths: Path) -> list[Path]:
    """The files at or under these paths, or all of them, but for what a build left."""
    return sorted(file for top in SOURCE_FOLDERS for file in Path(top).rglob("*")
                  if file.is_file() and not NOT_SOURCE.search(str(file))
                  and any(file.is_relative_to(path) for path in paths or [Path()]))


def language(path: Path) -> str:
    with open(path, "rb") as file:
        first = file.readline(80)
    if path.suffix == ".py" or re.match(rb"#!.*python", first):
        return "python"
    if path.suffix in (".sh", ".bash") or re.match(rb"#!.*sh\b", first):
        return "shell"
    if path.suffix == ".js":
        return "javascript"
    return "c" if path.suffix in (".c", ".h") else ""


def with_headers(source: Path) -> list[Path]:
    """A C file and all of the project's headers that it reaches."""
    found = [source]
    for path in found:
        for name in re.findall(r'^#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
            candidates = (Path(os.path.normpath(Path(folder, name)))
                          for folder in (path.parent, *INCLUDE_FOLDERS))
            found += {each for each in candidates if each.is_file() and each not in found}
    return sorted(found)


@functools.cache
def compiler_flags() -> list[str]:
    return subprocess.check_output([*MAKE, "lint-flags"], text=True).splitlines()


def c_checks(path: Path) -> Iterator[Check]:
    in_kernel = path.parts[0] == "kmod"
    ignored = "" if in_kernel else KERNEL_ONLY
    ignored += "".join("," + kinds for kinds, files in WAIVERS.items()
                       if any(map(path.match, files)))
    yield Check([LINUX / "scripts/checkpatch.pl", "--no-tree", "--terse", "--quiet", "--no-summary",
                 "--show-types", "--ignore", ignored, "--file", path], [path])
    # The model compiles only inside QEMU's tree, and the module has sparse.
    if path.suffix == ".c" and not in_kernel and not path.is_relative_to("selftests/vm/model"):
        settings = [folder / ".clang-tidy" for folder in path.parents]
        yield Check(["clang-tidy", "--quiet", path, "--", *compiler_flags()],
                    with_headers(path) + [each for each in settings if each.exists()])


def checks(paths: list[Path]) -> Iterator[Check]:
    everything = project_files()
    shell_libraries = [path for path in everything if path.match("lib/*.sh")]
    typed = [path for path in everything
             if language(path) == "python" and not path.is_relative_to("selftests/host")]

    if any(path.parts[0] in ("kmod", "include") for path in paths):
        yield Check([*MAKE, f"KDIR={KERNEL}/build", "sparse"],
                    project_files(Path("kmod"), Path("include"), Path("selftests/vm/build.mk")))
    layered = project_files(Path("kmod"), Path("user"), Path("Documentation/architecture.md"))
    if set(paths) & set(layered):
        yield Check([sys.executable, LAYERS], [*layered, LAYERS])
    if module := [path for path in paths if path.parts[0] == "kmod"]:
        yield Check([sys.executable, VERSIONS, *module], [*module, VERSIONS])
    if set(paths) & set(typed):
        yield Check(["mypy", "--config-file=selftests/lint/mypy.ini", *typed], typed)
    # The page's scripts share one scope, so they are checked together.
    if set(paths) & set(page := project_files(PAGE)):
        scripts = [path for path in page if language(path) == "javascript"]
        yield Check(["tsc", "--project", PAGE / "jsconfig.json"], page)
        yield Check(["eslint", "--format=unix", *scripts], page)
    for path in paths:
        match language(path):
            case "c":
                yield from c_checks(path)
            case "python":
                yield Check(["flake8", "--max-line-length=100", path], [path])
            case "shell":
                yield Check(["shellcheck", "--format=gcc", path], [path, *shell_libraries])


def main() -> int:
    checkout = os.environ["CHECKOUT"]
    named = [Path(os.path.relpath(os.path.realpath(name), checkout)) for name in sys.argv[1:]]
    os.chdir(checkout)
    for path in named:
        if not path.exists():
            sys.exit(f"lint: {path} does not exist")
    VERDICTS.mkdir(exist_ok=True)
    todo = list(checks(project_files(*named)))
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for complaints in pool.map(Check.complaints, todo):
            print(complaints, end="", flush=True)
            failed += bool(complaints)
    print(f"lint: {failed} of {len(todo)} checks found something")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
