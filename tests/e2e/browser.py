"""Drives a real browser."""

import os
import shutil

from harness import eventually
from selenium import webdriver
from selenium.webdriver.chrome.service import Service


class Browser:
    """Headless Chromium, which can reach nothing but 127.0.0.1."""

    def __init__(self, downloads):
        self.downloads = downloads
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
        flags += " disable-component-update no-proxy-server window-size=1280,900"
        # Its sandbox does not start as root.
        for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        """Waits for an element to be there."""
        return eventually(lambda: self.all(selector), 120)[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.driver.execute_script(script, selector)

    def errors(self):
        """Uncaught exceptions, failed loads and breaches of the security policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def downloaded(self, name):
        file = self.downloads / name
        eventually(lambda: file.exists() and file.stat().st_size > 0)
        return file
