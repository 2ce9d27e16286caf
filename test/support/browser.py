"""Headless Chromium, which can reach nothing but loopback."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support.program import wait_for

OPTIONS = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--lang=en-GB",
           "--disable-background-networking", "--no-proxy-server", "--window-size=1280,900",
           "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        for option in OPTIONS + ["--no-sandbox"] * (os.geteuid() == 0):  # root cannot have one
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.set_page_load_timeout(30)
        self.driver.set_script_timeout(30)

    def open(self, node, page=""):
        self.driver.get(f"{node.url}/#/{page}")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return wait_for(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        """Read in one step, since the page changes all the time."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(each => each.textContent)", selector)

    def expect(self, selector, text):
        """Waits until something that matches holds the text."""
        try:
            wait_for(lambda: any(text in each for each in self.texts(selector)))
        except AssertionError:
            raise AssertionError(f"no {text!r} in {self.texts(selector)}; the page says "
                                 f"{self.texts('main')}, and the console {self.errors()}") from None

    def errors(self):
        """What the console has complained of since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def resize(self, width, height, scale=1):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 700})
