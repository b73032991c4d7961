"""Real headless Chromium and Firefox, driven by Selenium, and axe-core's check of accessibility.

Each driver is given by its path, so Selenium Manager, which downloads and reports, never starts.
"""

import os
import shutil
from contextlib import contextmanager
from importlib.resources import files

from selenium import webdriver
from selenium.webdriver import Keys

from tests.lab import ROOT, installed, require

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
    # It runs in a network namespace of its own, so the driver could reach no port.
    "--remote-debugging-pipe",
]
PREFERENCES = {
    # No name resolves, so whatever is not turned off below still reaches nobody.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.push.connection.enabled": False,
}


class Reader:
    """What the tests ask of a page, in either browser."""

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def visible_text(self, selector="body"):
        return self.one(selector).get_property("innerText")

    def pasted(self):
        """What Ctrl+V puts into a text box."""
        box = self.execute_script("return document.body.appendChild(document.createElement('textarea'))")
        box.send_keys(Keys.CONTROL, "v")
        return box.get_property("value")

    def barriers(self):
        """Each rule of axe-core that the page breaks, with the first place."""
        self.execute_script(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
        found = self.execute_script("return axe.run({resultTypes: ['violations']}).then((all) => all.violations)")
        return {rule["id"]: rule["nodes"][0]["html"] for rule in found}


class Firefox(Reader, webdriver.Firefox):
    def show(self, path, *, width=1280, height=900):
        self.browsing_context.set_viewport(self.current_window_handle, {"width": width, "height": height})
        self.get("about:blank")
        self.get(path.as_uri())


class Chromium(Reader, webdriver.Chrome):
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

    def complaints(self):
        """Script errors, failed loads and breaches of the page's security policy, since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextmanager
def chromium():
    binary = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    require(binary and driver, "Chromium and its driver", "install the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = str(ROOT / "tests/lab/offline-chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with Chromium(options=options, service=webdriver.ChromeService(driver)) as browser:
        yield browser


@contextmanager
def firefox(scripts=True):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    require(binary, "Firefox", "install the package firefox-esr")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = binary, True
    options.add_argument("-headless")
    for name, value in {**PREFERENCES, "javascript.enabled": scripts}.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(str(installed("geckodriver") / "bin/geckodriver"))
    with Firefox(options=options, service=service) as browser:
        yield browser
