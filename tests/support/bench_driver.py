"""Works a bench in Chromium, by mouse, finger and keyboard."""

import json
import re
from base64 import b64decode

import numpy as np
from playwright.sync_api import expect

TIMEOUT = 120_000  # milliseconds for Python to start on a busy machine


class Driver:
    """One bench on a page."""

    def __init__(self, page, element):
        self.page, self.element = page, element

    def wait(self):
        expect(self.element.and_(self.page.locator("[data-live]:not([aria-busy])"))).to_be_attached(
            timeout=TIMEOUT
        )

    def read(self, label):
        self.wait()
        row = self.element.locator(".readout", has=self.page.get_by_text(label, exact=True))
        return float(re.split("[ %]", row.first.locator("dd").inner_text())[0].replace("−", "-"))

    def place(self, plot, x=None, y=None):
        """The pixel at which a plot's own tick labels put these values; by default, its middle."""
        area = self.element.locator(f"[data-plot={plot}]")
        area.evaluate("area => area.scrollIntoView({block: 'center', behavior: 'instant'})")
        box = area.bounding_box()

        def along(value, side, edge):
            if value is None:
                return 0.5
            script = f"ticks => ticks.map(t => [t.textContent, t.style.{edge}])"
            ticks = area.locator(f".tick.{side}").evaluate_all(script)
            pairs = np.array([[float(a.replace("−", "-")), float(b[:-1]) / 100] for a, b in ticks])
            return float(np.polyval(np.polyfit(*pairs.T, 1), value))

        return (
            box["x"] + box["width"] * along(x, "below", "left"),
            box["y"] + box["height"] * along(y, "beside", "top"),
        )

    def centre(self, selector):
        box = self.element.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end, finger=False):
        if finger:
            touch = self.page.context.new_cdp_session(self.page)
            for step, (x, y) in enumerate(np.linspace(start, end, 5).tolist()):
                event = {"type": "touchMove" if step else "touchStart"}
                touch.send("Input.dispatchTouchEvent", event | {"touchPoints": [{"x": x, "y": y}]})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            self.page.mouse.move(*start)
            self.page.mouse.down()
            self.page.mouse.move(*end, steps=4)
            self.page.mouse.up()
        self.wait()

    def tap(self, place):
        self.page.touchscreen.tap(*place)
        self.wait()

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait()

    def click(self, words):
        self.element.get_by_text(words).click()
        self.wait()

    def slide(self, label, step):
        self.element.get_by_role("slider", name=label, exact=True).fill(str(step))
        self.wait()

    def link(self):
        self.element.locator("[data-link]").click()
        return self.page.evaluate("navigator.clipboard.readText()")

    def state(self):
        return json.loads(b64decode(self.link().split("=", 1)[1]))
