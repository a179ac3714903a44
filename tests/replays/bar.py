"""The recorder's bar stands in the corner where some apps have their main button."""

from playwright.sync_api import Locator

from .person import CORNER, Person

# The bar's counter, if the bar covers the element's middle.
GRIP = """element => {
  const box = element.getBoundingClientRect(), y = box.top + box.height / 2;
  const isBar = x => document.elementFromPoint(x, y)?.localName === 'refrain-recorder';
  let x = box.left + box.width / 2;
  if (!isBar(x)) return null;
  while (isBar(x)) x--;
  return [x + 40, y];
}"""


def uncover(person: Person, locator: Locator) -> Locator:
    """Drags the bar to the left if it is in the way."""
    person.sees(locator)
    if grip := locator.evaluate(GRIP):
        x, y = (round(a + b) for a, b in zip(grip, person.page.evaluate(CORNER), strict=True))
        person.desktop.xdotool("mousemove", x, y, "sleep", 0.1, "mousedown", 1)
        for distance in range(100, 700, 100):
            person.desktop.xdotool("mousemove", x - distance, y, "sleep", 0.05)
        person.desktop.xdotool("mouseup", 1)
        person.pause()
    return locator
