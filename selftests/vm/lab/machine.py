# SPDX-License-Identifier: GPL-2.0-only
"""A machine: its options, and what they mean to QEMU, to the kernel and to a test."""

import argparse
import shlex
from dataclasses import dataclass, fields

KERNELS = ("5.10", "6.1", "6.12", "latest", "rt", "16k", "backport", "debug")
CPUS = {"v3": "neoverse-v3", "n1": "neoverse-n1"}

# Work that costs seconds of every boot and has nothing to do with profiling.
SKIPPED_INITCALLS = (
    "init_kprobe_trace", "jent_mod_init", "init_encrypted", "crypto_kdf108_init",
    "load_system_certificate_list", "bpf_tcp_ca_kfunc_init",
)

KERNEL_ARGUMENTS = (
    "console=ttyAMA0", "earlycon=pl011,0x9000000", "loglevel=5", "cryptomgr.notests",
    "ipv6.disable=1", "cma=0", "init_on_alloc=0", "thash_entries=64", "swiotlb=noforce",
    # Any complaint ends the machine at once.
    "oops=panic", "panic_on_warn=1", "panic=-1",
    # A busy host can hold a guest's CPU still for a long time.
    "rcupdate.rcu_cpu_stall_timeout=120", "watchdog_thresh=60",
)


@dataclass(frozen=True)
class Machine:
    kernel: str = "6.12"
    smp: int = 2
    cpu: str = ""
    el2: bool = False
    direct: bool = False
    acpi: bool = False
    icount: bool = False
    kpti: bool = False
    nmi: bool = False
    deep_idle: bool = False
    ext4: bool = False
    stock_qemu: bool = False
    model: str = ""
    memory: int = 2048
    append: str = ""

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        group = parser.add_argument_group("the machine", argument_default=argparse.SUPPRESS)
        add = group.add_argument
        add("--kernel", choices=KERNELS, type=str.lower, help="default: 6.12")
        add("--smp", metavar="N", type=int, choices=range(1, 65), help="CPUs (default: 2)")
        add("--cpu", metavar="TYPE", type=str.lower,
            help="v3 (the default: every feature), n1 (what an Altra has), or a name of QEMU's")
        add("--el2", action="store_true", help="the kernel runs at EL2 (VHE)")
        add("--direct", action="store_true", help="no built-in PMU driver")
        add("--acpi", action="store_true", help="boot by UEFI and ACPI, not by device tree")
        add("--icount", action="store_true", help="one nanosecond an instruction")
        add("--kpti", action="store_true", help="the kernel is unmapped while user code runs")
        add("--nmi", action="store_true", help="overflows are pseudo-NMIs; needs --kernel debug")
        add("--deep-idle", action="store_true", help="idle CPUs lose their registers")
        add("--ext4", action="store_true", help="/var/tmp is a disk of 1 GiB with ext4")
        add("--stock-qemu", action="store_true", help="Debian's own QEMU, without the model")
        add("--model", metavar="LIST", help="the model's switches: see Documentation/model.md")
        add("--memory", metavar="MIB", type=int, help="default: 2048")
        add("--append", metavar="WORDS", help="more kernel arguments")

    @classmethod
    def from_options(cls, options: argparse.Namespace) -> "Machine":
        return cls(**{field.name: getattr(options, field.name)
                      for field in fields(cls) if hasattr(options, field.name)})

    @classmethod
    def parse(cls, text: str) -> "Machine":
        parser = argparse.ArgumentParser(prog=f"machine '{text}'")
        cls.add_options(parser)
        return cls.from_options(parser.parse_args(shlex.split(text)))

    def __str__(self) -> str:
        """The options of selftests/vm/run that give this machine."""
        words = []
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default or field.name == "kernel":
                words.append("--" + field.name.replace("_", "-"))
                if value is not True:
                    words.append(str(value))
        return shlex.join(words)

    @property
    def cpu_type(self) -> str:
        return self.cpu or ("n1" if self.stock_qemu else "v3")

    @property
    def switches(self) -> list[str]:
        """The model's switches."""
        return [name for name in self.model.split(",") if name] + ["deep-idle"] * self.deep_idle

    @property
    def has_dsu(self) -> bool:
        return any("dsu" in switch for switch in self.switches)

    @property
    def has_dmc(self) -> bool:
        """Only ACPI describes the memory controllers."""
        return "dmc" in self.switches and self.acpi

    @property
    def has_uncore_drivers(self) -> bool:
        """Linux's own are built from the source of 6.12, and only for a machine that needs them."""
        return (self.has_dsu or self.has_dmc) and self.kernel in ("6.12", "rt", "16k", "debug")

    def qemu_options(self) -> list[str]:
        board = ["virt", "gic-version=3", "acpi=" + ("on" if self.acpi else "off")]
        if self.el2:
            board.append("virtualization=on")
        threads = ",threads=2" * ("smt" in self.switches)
        options = ["-M", ",".join(board), "-cpu", CPUS.get(self.cpu_type, self.cpu_type),
                   "-smp", f"{self.smp}{threads}", "-m", str(self.memory)]
        if self.icount:
            options += ["-icount", "shift=0,sleep=off"]
        elif self.kernel == "debug":
            # By the host's clock, this kernel's tick lasts until the next one.
            options += ["-icount", "shift=2,sleep=off"]
        return options

    def kernel_command_line(self) -> str:
        skipped = SKIPPED_INITCALLS + ("armv8_pmu_driver_init",) * self.direct
        skipped += ("arm_pmu_acpi_init",) * (self.direct and self.kernel in ("5.10", "6.1"))
        return " ".join((*KERNEL_ARGUMENTS, "initcall_blacklist=" + ",".join(skipped),
                         "kpti=" + ("on" if self.kpti else "off"),
                         "irqchip.gicv3_pseudo_nmi=1" * self.nmi,
                         # Emulating it would take a fifth of the time.
                         "arm64.nopauth" * (self.kernel == "debug"), self.append))

    def environment(self) -> dict[str, str]:
        """What a test in the guest can know of the machine without asking the module."""
        return {
            "PMUX_LAB": "stock" if self.stock_qemu else "model",
            "PMUX_KERNEL": self.kernel,
            "PMUX_CPU": self.cpu_type,
            "PMUX_MODE": "direct" if self.direct else "leased",
            "PMUX_EL": "2" if self.el2 else "1",
            "PMUX_FIRMWARE": "acpi" if self.acpi else "dt",
            "PMUX_KPTI": "1" * self.kpti,
            "PMUX_NMI": "1" * self.nmi,
            "PMUX_ICOUNT": "1" * self.icount,
            "PMUX_MODEL": ",".join(self.switches),
        }
