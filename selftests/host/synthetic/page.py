# SPDX-License-Identifier: GPL-2.0-only
"""Using one of pmux's web pages in a test, as a reader would."""

import functools
import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

from .browser import Browser
from .case import Case, Input

DESKTOP, PHONE = (1400, 900), (390, 800)
FRAME_PIXELS = 19
HELPERS = """
var all = selector => [...document.querySelectorAll(selector)].filter(each => each.offsetParent);
var find = (selector, text) => all(selector).find(each => text === null ||
    [each, ...each.children].some(part => part.textContent === text));
var rowsOf = selector => {
    const table = document.querySelector(selector + ' table');
    const titles = [...table?.rows[0].cells ?? []].map(cell => cell.textContent);

    return [...table?.tBodies[0].rows ?? []].filter(row => row.className !== 'details').map(row =>
        Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent])));
};
"""


@functools.cache
def shared_browser() -> Browser:
    profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    browser = Browser(Path(profile.name))
    unittest.addModuleCleanup(profile.cleanup)
    unittest.addModuleCleanup(browser.close)
    return browser


def number(text: str) -> float:
    """Of a cell, such as "1,200" or "12.50%"."""
    return float(text.replace(",", "").strip("<%"))


class PageCase(Case):
    def show(self, path: Path, size: tuple[int, int] = DESKTOP) -> None:
        self.browser = shared_browser()
        self.browser.resize(*size)
        self.browser.open(path)

    def open(self, recording: Input, *more: str, size: tuple[int, int] = DESKTOP) -> None:
        self.run_pmux("report --html page.html", recording, *more)
        self.show(self.folder / "page.html", size)

    def ask(self, function: str, *arguments: Any) -> Any:
        return self.browser.ask(f"{HELPERS}({function})(...{json.dumps(arguments)})")

    def text(self, selector: str) -> str:
        return str(self.ask("s => document.querySelector(s).textContent", selector))

    def table(self, selector: str, key: str = "") -> Any:
        """The rows of the first table there, as dictionaries; with a key, by that column."""
        rows = self.ask("rowsOf", selector)
        return {row[key]: row for row in rows} if key else rows

    def whole_table(self, selector: str, key: str = "") -> Any:
        self.ask("s => { for (let more; more = find(s + ' .table > .more', null);) more.click(); }",
                 selector)
        return self.table(selector, key)

    def place(self, selector: str, text: str | None = None) -> dict[str, float]:
        """Scroll to the first such element, or to the one that has this text or a child with it."""
        return dict(self.ask("""(selector, text) => {
            find(selector, text).scrollIntoView({ block: 'center', inline: 'nearest' });
            return find(selector, text).getBoundingClientRect().toJSON(); }""", selector, text))

    def click(self, selector: str, text: str | None = None) -> None:
        place = self.place(selector, text)
        point = place["left"] + min(place["width"] / 2, 20), place["top"] + place["height"] / 2
        self.browser.drag(point, point)

    def drag(self, selector: str, start: float, end: float) -> None:
        """Between two fractions of the width."""
        place = self.place(selector)
        first, last = ((place["left"] + place["width"] * each, place["top"] + 10)
                       for each in (start, end))
        self.browser.drag(first, last)

    def choose(self, label: str, text: str) -> None:
        self.ask("""(label, text) => {
            const list = document.querySelector(`select[title="${label}"]`);
            list.value = [...list.options].find(each => each.text.trim() === text).value;
            list.dispatchEvent(new Event('change')); }""", label, text)

    def chosen(self, label: str) -> str:
        return str(self.ask("""label => document.querySelector(`select[title="${label}"]`)
                               .selectedOptions[0].text.trim()""", label))

    def search(self, text: str) -> str:
        """What the flame graph then says of the matches."""
        return str(self.ask("""text => {
            const box = document.querySelector('#flame input');
            box.value = text;
            box.dispatchEvent(new Event('input'));
            return document.querySelector('.found').value; }""", text))

    def frame_at(self, fraction: float, depth: int) -> tuple[float, float]:
        place = self.place(".frames")
        return place["left"] + place["width"] * fraction, place["top"] + FRAME_PIXELS * (depth + .5)

    def hover(self, fraction: float, depth: int) -> str:
        self.browser.mouse("Moved", *self.frame_at(fraction, depth))
        return self.text("#flame .readout")

    def zoom(self, fraction: float, depth: int) -> None:
        point = self.frame_at(fraction, depth)
        self.browser.drag(point, point)

    def colours(self, depth: int) -> list[list[int]]:
        """Red, green, blue and opacity, of each pixel along the top of a row of frames."""
        values = self.ask("""y => { const canvas = document.querySelector('canvas');
            const copy = new OffscreenCanvas(canvas.width, 1).getContext('2d');
            copy.drawImage(canvas, 0, -y);
            return [...copy.getImageData(0, 0, canvas.width, 1).data]; }""",
                          FRAME_PIXELS * depth + 1)
        return [values[at:at + 4] for at in range(0, len(values), 4)]

    def lit(self, depth: int) -> float:
        """The fraction of a row of frames that has the colour of a match."""
        pixels = self.colours(depth)
        return sum(red > 200 and blue > 220 and green < 140
                   for red, green, blue, _ in pixels) / len(pixels)

    def selection_options(self) -> list[str]:
        """The options of the command that the page gives for its selection."""
        return self.text("#selection code").split()[4:]
