# SPDX-License-Identifier: GPL-2.0-only
"""Boot a machine, pass on the output of its job, and judge how it ended."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import BinaryIO

from . import initramfs, payload
from .initramfs import Job
from .machine import Machine
from .parts import ENTER, LabError, model_qemu, part

FIRMWARE = "/usr/share/qemu-efi-aarch64/QEMU_EFI.fd"
PORTS = ("stdout", "stderr", "verdict")
KERNEL_COMPLAINT = re.compile(
    r"\] +(BUG:|WARNING:|INFO: task|rcu: INFO:|Oops|Internal error|Unable to handle|UBSAN:|"
    r"Kernel panic|watchdog: BUG|irq \d+: nobody cared|Out of memory|Disabling IRQ|"
    r"sysfs: cannot create duplicate)")


def _quoted(path: Path) -> str:
    """A path as the value of a QEMU option."""
    return str(path).replace(",", ",,")


def _devices(machine: Machine, job: Job, scratch: Path) -> list[str]:
    options = ["-global", "virtio-mmio.force-legacy=false", "-device", "virtio-serial-device"]
    for port in PORTS:
        options += ["-chardev", f"file,id={port},path={port}",
                    "-device", f"virtserialport,chardev={port},name={port}"]
    disks = {"root": part("guest") / "root.img", "payload": scratch / "payload.img"}
    for name, image in (disks | ({"extra": job.disk} if job.disk else {})).items():
        options += ["-drive", f"if=none,id={name},format=raw,readonly=on,file={_quoted(image)}",
                    "-device", f"virtio-blk-device,drive={name},serial={name}"]
    if machine.ext4:
        options += ["-drive", "if=none,id=scratch,format=raw,cache=unsafe,file=scratch.img",
                    "-device", "virtio-blk-device,drive=scratch,serial=scratch"]
    for number, (folder, writable) in enumerate(job.shares().items()):
        options += ["-fsdev", f"local,id=share{number},path={_quoted(folder)},multidevs=remap,"
                    f"security_model=none,readonly={'off' if writable else 'on'}",
                    "-device", f"virtio-9p-device,fsdev=share{number},mount_tag=share{number}"]
    if job.command is None:
        console = "stdio,id=console,signal=off,logfile=console"
    else:
        console = "file,id=console,path=console"
    return options + ["-chardev", console, "-serial", "chardev:console"]


def _command(machine: Machine, job: Job, scratch: Path) -> list[str]:
    command = [str(ENTER)]
    for path in filter(None, (scratch, job.disk, *job.shares())):
        command += ["--bind", str(path)]
    command += ["qemu-system-aarch64" if machine.stock_qemu else str(model_qemu()),
                "-nodefaults", "-display", "none", "-no-reboot", *machine.qemu_options(),
                "-kernel", str(part("kernel-" + machine.kernel) / "Image"),
                "-initrd", "initramfs.cpio", "-append", machine.kernel_command_line()]
    if machine.acpi:
        command += ["-bios", FIRMWARE, "-boot", "menu=on,splash-time=0"]
    return command + _devices(machine, job, scratch)


def _follow(qemu: "subprocess.Popen[bytes]", job: Job, copies: dict[BinaryIO, BinaryIO]) -> bool:
    """Copy output as it comes, until QEMU ends. False if the time ran out first."""
    deadline = time.monotonic() + job.timeout
    while True:
        ended = qemu.poll() is not None
        for source, sink in copies.items():
            sink.write(source.read())
            sink.flush()
        if ended or (job.command is not None and time.monotonic() > deadline):
            return ended
        time.sleep(0.1)


def _emulate(machine: Machine, job: Job, scratch: Path, out: BinaryIO, err: BinaryIO) -> str:
    """Run QEMU to its end. Returns what was wrong with that end, if anything."""
    environment = {**os.environ, "PMUX_MODEL": ",".join(machine.switches)}
    batch = job.command is not None
    for name in (*PORTS, "console"):
        (scratch / name).touch()
    with (open(scratch / "stdout", "rb") as stdout, open(scratch / "stderr", "rb") as stderr,
          open(scratch / "qemu", "wb") as log, open(scratch / "qemu", "rb") as messages,
          subprocess.Popen(_command(machine, job, scratch), cwd=scratch, env=environment,
                           stdin=subprocess.DEVNULL if batch else None,
                           stdout=log if batch else None, stderr=log) as qemu):
        try:
            if not _follow(qemu, job, {stdout: out, stderr: err, messages: err}):
                return f"no end after {job.timeout:g} s (--timeout gives longer)"
        finally:
            qemu.kill()
    return f"QEMU ended with status {qemu.returncode}" if qemu.returncode else ""


def judge(problem: str, console: str, verdict: str) -> int:
    """The job's exit status, if the machine was sound to the end."""
    lines = console.splitlines()
    for number, line in enumerate(lines):
        if KERNEL_COMPLAINT.search(line):
            raise LabError("the kernel complained:\n" + "\n".join(lines[max(number - 5, 0):][:200]))
    status = re.fullmatch(r"(.*)status (\d+)\n", verdict, re.DOTALL)
    if problem or not status:
        raise LabError("\n".join((problem or "the guest gave no verdict", *lines[-40:])))
    if status[1]:
        raise LabError("after the command:\n" + status[1].rstrip())
    return int(status[2])


def run(machine: Machine, job: Job, out: BinaryIO, err: BinaryIO) -> int:
    """Build what is stale, run the job and return its exit status. Raises LabError."""
    with tempfile.TemporaryDirectory(prefix="pmux-lab-") as name:
        scratch = Path(name)
        payload.build_image(machine, scratch / "payload.img")
        initramfs.build_archive(machine, job, scratch / "initramfs.cpio")
        if machine.ext4:
            subprocess.run([ENTER, "mkfs.ext4", "-q", "-E", "lazy_itable_init=0", "scratch.img",
                            "1G"], cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        problem = _emulate(machine, job, scratch, out, err)
        console = (scratch / "console").read_text(errors="replace")
        if job.console:
            job.console.write_text(console)
        return judge(problem, console, (scratch / "verdict").read_text(errors="replace"))
