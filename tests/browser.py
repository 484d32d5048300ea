"""A real Chromium, for the tests of the HTML page and for its benchmark."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

# Without the last four, Chromium itself calls home at every start.
_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
    *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        for flag in _FLAGS:
            options.add_argument(flag)
        # Chromium's sandbox does not start as root.
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        # With the driver's path given, Selenium downloads nothing.
        super().__init__(options, Service(shutil.which("chromedriver")))

    def show(self, path, *, width=1200, scheme="light"):
        self.get("about:blank")
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.requests()
        self.complaints()
        self.get(path.as_uri())

    def one(self, selector):
        return self.find_element("css selector", selector)

    def each(self, selector, expression):
        """A JavaScript expression in `e`, for each element that is displayed."""
        shown = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return self.execute_script(f"return {shown}.map(e => {expression})", selector)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "e.innerText ?? e.textContent")]

    def widths(self, selector):
        return self.each(selector, "e.getBBox().width")

    def requests(self):
        """The addresses that were asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.get_log("performance"))
        return [one["params"]["request"]["url"] for one in events if one["method"] == "Network.requestWillBeSent"]

    def complaints(self):
        """What reached the console since the last call, such as a script's error or a breach of the policy."""
        return [entry["message"] for entry in self.get_log("browser")]
