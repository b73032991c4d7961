"""Real headless Chromium, driven by Selenium."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver

from tests.lab import require

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    # Chromium looks up its maker's hosts at every start.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser(webdriver.Chrome):
    def show(self, path, *, width=1280, height=900, dark=False, media="", scripts=True):
        """Open a file as a reader with these settings would see it."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": [scheme]})
        self.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.get("about:blank")
        self.complaints()
        self.get(path.as_uri())

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def visible_text(self, selector="body"):
        return self.one(selector).get_property("innerText")

    def complaints(self):
        """Script errors, failed loads and breaches of the page's security policy, since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextmanager
def chromium():
    binary = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    require(binary and driver, "Chromium and its driver", "install the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with Browser(options=options, service=webdriver.ChromeService(driver)) as browser:
        yield browser
