"""Headless Chromium, for pages that are opened from file://."""

import os
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import wait_until
from runs import HistoryCase

DRIVER = shutil.which("chromedriver")


@unittest.skipUnless(DRIVER, "chromedriver is not in PATH")
class BrowserCase(HistoryCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        for flag in ["--headless", "--disable-gpu", "--disable-background-networking",
                     "--disable-component-update", "--disable-dev-shm-usage",
                     "--disable-ipc-flooding-protection", "--window-size=1200,900",
                     *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(DRIVER), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *arguments):
        self.gate("dashboard", "--out", "site", *arguments)
        self.browser.get((self.new / "site/index.html").as_uri())
        self.see("The last run was on")

    def see(self, *texts):
        wait_until(lambda: all(text in self.text() for text in texts))

    def text(self, selector="main"):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0]).innerText", selector)

    def find(self, selector):
        wait_until(lambda: self.browser.find_elements("css selector", selector))
        return self.browser.find_element("css selector", selector)

    def after(self, action):
        """Does something that draws the page anew, and waits for that."""
        heading = self.find("h1")
        action()
        wait_until(lambda: self.find("h1") != heading)

    def click(self, text):
        self.after(self.browser.find_element(
            "xpath", f"//*[self::a or self::button][text()={text!r}]").click)

    def visit(self, workload):
        self.after(self.browser.find_element("xpath", f"//td/a[text()={workload!r}]").click)

    def resize(self, width):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})

    def overflowing(self, selector):
        """The texts of the elements that reach past the screen's right edge."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].filter(each => "
            "each.getBoundingClientRect().right > innerWidth).map(each => each.textContent)", selector)
