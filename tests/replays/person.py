"""A scripted person at `refrain record`.

Playwright only finds elements and scrolls to them. All input comes from the X server, except the
answers to a dialog and to the file chooser.
"""

import atexit
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from asking.processes import SetupError
from asking.refrain import Json, Refrain
from playwright.sync_api import (
    Browser,
    BrowserContext,
    Dialog,
    Error,
    Locator,
    Page,
    Playwright,
    sync_playwright,
)

from .desktop import Desktop
from .recorder import START_SECONDS, Recorder, recorder

__all__ = ["Desktop", "Person", "Point", "Stuck", "attached", "recording"]

Point = tuple[int, int]
# An element, or a point of the page's viewport.
Place = Locator | Point
PATIENCE_SECONDS = 20
REST_SECONDS = 0.12
KEY_MILLISECONDS = 70
# Where the page's top left corner is on the screen.
CORNER = """() => {
  const border = (outerWidth - innerWidth) / 2;
  return [screenX + border, screenY + outerHeight - innerHeight - border];
}"""
# An uncovered point of the element, from its top left. Failing that, it scrolls for the next try.
AIM = """element => {
  const box = element.getBoundingClientRect(), root = element.getRootNode();
  const own = [element, ...element.labels ?? []];
  for (const part of element.getClientRects())
    for (const [across, down] of [[.5, .5], [.2, .5], [.8, .5], [.5, .2], [.5, .8], [.1, .1]]) {
      const x = part.left + part.width * across, y = part.top + part.height * down;
      let hit = root.elementFromPoint(x, y);
      while (hit && !own.includes(hit)) hit = hit.assignedSlot ?? hit.parentNode ?? hit.host;
      if (hit) return [x - box.left, y - box.top];
    }
  element.scrollIntoView({block: 'center', inline: 'nearest', behavior: 'instant'});
}"""


class Stuck(Exception):
    """The person could not do what the script says, which says nothing about a replay."""


class Person:
    def __init__(self, desktop: Desktop, context: BrowserContext) -> None:
        self.desktop = desktop
        # What `record --json` printed, once the recording has ended.
        self.summary: Json = {}
        # Seconds after each action, and the longest wait for an element.
        self.pace = 0.5
        self.patience: float = PATIENCE_SECONDS
        self._context = context
        self._pointer = (0, 0)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("dialog", self._accept)

    @property
    def page(self) -> Page:
        """The newest tab."""
        return self._context.pages[-1]

    def sees(self, locator: Locator) -> None:
        with _or_stuck():
            locator.first.wait_for(timeout=self.patience * 1000)

    def hover(self, place: Place) -> None:
        self._reach(place)
        self.pause()

    def click(self, place: Place) -> None:
        self._reach(place)
        self._push(1)
        self.pause()

    def double_click(self, place: Place) -> None:
        self._reach(place)
        self.desktop.xdotool("click", "--repeat", 2, "--delay", 80, 1)
        self.pause()

    def right_click(self, place: Place) -> None:
        self._reach(place)
        self._push(3)
        self.pause()

    def fill(self, locator: Locator, text: str) -> None:
        self.sees(locator)
        with _or_stuck():
            held = locator.evaluate("e => String(e.value ?? e.innerText).trim()")
        self.click(locator)
        if held:
            self.desktop.press("Control+a")
        if text:
            self.type(text)
        elif held:
            self.press("Backspace")

    def type(self, text: str) -> None:
        self.desktop.xdotool("type", "--delay", KEY_MILLISECONDS, "--", text)
        self.pause()

    def press(self, key: str) -> None:
        """Takes the names that flows use, such as `Enter` and `Control+a`."""
        self.desktop.press(key)
        self.pause()

    def choose(self, locator: Locator, label: str) -> None:
        """Opens a native select, and goes to the option with the arrow keys."""
        self.sees(locator)
        with _or_stuck():
            labels = locator.evaluate(
                """e => [...e.options].filter(o => !o.matches(':disabled') && !o.hidden)
                    .map(o => o.label.trim())"""
            )
        if label not in labels:
            raise Stuck(f"{locator} has no option {label!r}")
        self.click(locator)
        self.pick(labels.index(label))

    def pick(self, index: int) -> None:
        """Takes an option of the native select that is open."""
        self.desktop.xdotool("key", "--delay", 40, "Home", *["Down"] * index)
        self.press("Enter")

    def upload(self, locator: Locator, path: str | Path) -> None:
        """Clicks what opens the file chooser."""
        with _or_stuck():
            with self.page.expect_file_chooser() as chooser:
                self.click(locator)
            chooser.value.set_files(path)
        self.pause()

    def drag(self, place: Place, to: Place) -> None:
        self._reach(place)
        end = self._find(to)
        self.desktop.xdotool("mousedown", 1, "sleep", REST_SECONDS)
        # A native drag starts only after several moves.
        self._move(end, steps=12, seconds=0.04)
        self.desktop.xdotool("sleep", 0.3, "mouseup", 1)
        self.pause()

    def pause(self, seconds: float | None = None) -> None:
        # Not `time.sleep`, during which no dialog would be answered. The tab may close meanwhile.
        with suppress(Error):
            self.page.wait_for_timeout((self.pace if seconds is None else seconds) * 1000)

    def _accept(self, dialog: Dialog) -> None:
        time.sleep(self.pace)
        with suppress(Error):
            dialog.accept()

    def _push(self, button: int) -> None:
        self.desktop.xdotool("mousedown", button, "sleep", 0.05, "mouseup", button)

    def _move(self, to: Point, steps: int = 3, seconds: float = 0.015) -> None:
        (x, y), moves = self._pointer, list[str | float]()
        for step in range(1, steps + 1):
            point = x + (to[0] - x) * step // steps, y + (to[1] - y) * step // steps
            moves += ["mousemove", *point, "sleep", seconds]
        self.desktop.xdotool(*moves)
        self._pointer = to

    def _reach(self, place: Place) -> None:
        """Follows the element until it is still there after a rest."""
        deadline = time.monotonic() + self.patience
        point = self._find(place)
        while time.monotonic() < deadline:
            self._move(point)
            time.sleep(REST_SECONDS)
            point = self._find(place)
            if max(abs(a - b) for a, b in zip(point, self._pointer, strict=True)) <= 1:
                return
        raise Stuck(f"{place} keeps moving")

    def _find(self, place: Place) -> Point:
        """Gives its point on the screen."""
        page, (x, y) = (
            (place.page, self._aim(place)) if isinstance(place, Locator) else (self.page, place)
        )
        with _or_stuck():
            left, top = page.evaluate(CORNER)
        return round(left + x), round(top + y)

    def _aim(self, locator: Locator) -> tuple[float, float]:
        limit = self.patience * 1000
        deadline = time.monotonic() + self.patience
        reason = "it is hidden, covered or disabled"
        while time.monotonic() < deadline:
            try:
                inside = locator.evaluate(AIM, timeout=limit)
                box = locator.bounding_box(timeout=limit)
                if inside and box and locator.is_enabled(timeout=limit):
                    return box["x"] + inside[0], box["y"] + inside[1]
            except Error as error:
                # The page may have been replaced between two looks.
                reason = error.message
                if "strict mode violation" in reason:
                    break
            self.pause(0.1)
        raise Stuck(f"cannot point at {locator}: {reason}")


@contextmanager
def recording(
    refrain: Refrain, desktop: Desktop, url: str, flow_name: str, *arguments: str
) -> Iterator[Person]:
    desktop.xdotool("mousemove", 0, 0)
    with recorder(refrain, desktop, [url, "-o", flow_name, *arguments]) as process:
        with attached(process, desktop, refrain.folder) as person:
            yield person
        person.summary = process.end()
        refrain.note("output.txt", json.dumps(person.summary))


@contextmanager
def attached(process: Recorder, desktop: Desktop, folder: Path) -> Iterator[Person]:
    """A person at a recorder's window. If they get stuck, the folder gets a picture."""
    process.await_window(desktop)
    browser = _attach(process)
    try:
        person = Person(desktop, _loaded(browser))
        person.pause()
        try:
            yield person
        except (Stuck, Error):
            with suppress(SetupError, OSError):
                desktop.screenshot(folder / "stuck.png")
            raise
        person.pause()
    finally:
        # This only disconnects.
        browser.close()


@contextmanager
def _or_stuck() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Stuck(error.message) from error


@cache
def _playwright() -> Playwright:
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright


def _attach(process: Recorder) -> Browser:
    # Its defaults would take over downloads, and pretend that every page has the focus.
    return _playwright().chromium.connect_over_cdp(
        f"http://127.0.0.1:{process.port}", no_defaults=True, is_local=True
    )


def _loaded(browser: Browser) -> BrowserContext:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        for context in browser.contexts:
            for page in context.pages:
                if page.url.startswith("http"):
                    with _or_stuck():
                        page.wait_for_load_state()
                    return context
        # Playwright hears of pages only during a call.
        browser.new_browser_cdp_session().detach()
        time.sleep(0.05)
    raise Stuck("the first page did not load")
