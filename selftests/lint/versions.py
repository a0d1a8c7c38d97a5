# SPDX-License-Identifier: GPL-2.0-only
"""usage: versions.py FILE...

Refuse any use of the kernel's version in the module or its build. Vendors backport: a kernel that
calls itself 5.14 can have the PMU driver of 6.12.
"""

import re
import sys
from pathlib import Path

VERSION = re.compile(
    r"\b(LINUX_VERSION_\w+|KERNEL_VERSION|UTS_RELEASE|RHEL_(RELEASE\w*|MAJOR|MINOR)|"
    r"(init_)?utsname|linux/version\.h|KERNELRELEASE|KERNELVERSION|"
    r"PATCHLEVEL|SUBLEVEL|uname)\b|\$[({]VERSION[)}]")

if __name__ == "__main__":
    sys.exit("\n".join(
        f"{name}:{number}: {use[0]} is the kernel's version; add a probe to kmod/probe/probe.sh"
        for name in sys.argv[1:]
        for number, line in enumerate(Path(name).read_text().splitlines(), 1)
        if (use := VERSION.search(line))) or 0)
