# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium, driven through its DevTools pipe: a real pointer, keys and history."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any

SHIFT = 8
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37,
             "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. Anything that a page logs or throws is an error."""

    def __init__(self, profile: Path) -> None:
        # Its sandbox refuses to run as root.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["bash", "-c", 'exec "$@" 3<&0 4>&1 </dev/null &>/dev/null', "-", "chromium",
             "--headless", *as_root, "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
             "--disable-features=BackForwardCache", "--hide-scrollbars", "--remote-debugging-pipe",
             f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.serial, self.loads = b"", 0, 0
        self.session: dict[str, str] = {}
        self.complaints: list[Any] = []
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in "Page", "Runtime", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        self.process.communicate()

    def _receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.loads += message.get("method") == "Page.loadEventFired"
        if message.get("method") in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                                     "Log.entryAdded"):
            self.complaints.append(message["params"])
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self.serial:
            pass
        complaints, self.complaints = self.complaints, []
        if complaints or "error" in message or "exceptionDetails" in message["result"]:
            raise AssertionError(f"{method}: {complaints or message}")
        return message["result"]

    def ask(self, expression: str) -> Any:
        """The expression's value. A promise is waited for."""
        return self.call("Runtime.evaluate", expression=expression, awaitPromise=True,
                         returnByValue=True)["result"].get("value")

    def settle(self) -> None:
        """Wait until the page has drawn itself, and that has been painted."""
        self.ask("(typeof opened == 'undefined' ? Promise.resolve() : opened).then(() => "
                 "new Promise(done => requestAnimationFrame(() => setTimeout(done))))")

    def _load(self, method: str, **params: Any) -> None:
        loads = self.loads
        self.call(method, **params)
        while self.loads == loads:
            self._receive()
        self.settle()

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, page: Path) -> None:
        self._load("Page.navigate", url=page.as_uri())

    def back(self) -> None:
        history = self.call("Page.getNavigationHistory")
        self._load("Page.navigateToHistoryEntry",
                   entryId=history["entries"][history["currentIndex"] - 1]["id"])

    def mouse(self, action: str, x: float, y: float, held: bool = False) -> None:
        """The action is Moved, Pressed or Released."""
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, clickCount=1,
                  button="left" if held or action != "Moved" else "none")

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.mouse("Pressed", *start)
        if end != start:
            self.mouse("Moved", *end, held=True)
        self.mouse("Released", *end)

    def press(self, *keys: str, modifiers: int = 0) -> None:
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers,
                          windowsVirtualKeyCode=KEY_CODES[key], text="\r" * (key == "Enter"))

    def screenshot(self, path: Path) -> None:
        self.settle()
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
