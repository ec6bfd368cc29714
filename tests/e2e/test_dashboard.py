"""The dashboard in headless Chromium, from file://."""

from xml.etree import ElementTree

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from browser import BrowserCase
from harness import REAL_HISTORIES, needs_real_histories, wait_until
from runs import commit_of

HOSTILE = "</script><img src=x onerror=document.title='run'>"


class DashboardTest(BrowserCase):
    def setUp(self):
        super().setUp()
        for night in range(40):
            accuracy = {"outcome": "inaccurate" if night in (5, 6) else "ok"}
            self.night(night, self.workload(add=400 if night < 30 else 500, accuracy=accuracy),
                       self.workload(HOSTILE, gemm=600 if night < 10 else 700,
                                     inconclusive=night == 39),
                       rocm="7.0" if night < 30 else "7.1", subject=HOSTILE)
        self.add()
        self.open()

    def test_the_first_screen_names_the_latest_slowdown(self):
        self.assert_has(self.text(".event"), "2026-01-31", "w in add", "ROCm 7.0 → ROCm 7.1")
        self.assertEqual(self.find(".event a").get_attribute("href"),
                         f"https://example.invalid/o/r/compare/{commit_of(29)}...{commit_of(30)}")

    def test_a_search_survives_a_reload(self):
        self.find("#search").send_keys("onerror")
        self.assertNotIn("2026-01-31", self.text(".event"))
        self.browser.refresh()
        self.see("gpu (1)")

    def test_the_badge_counts_the_slower_workloads(self):
        self.assertIn("1 slower", "".join(ElementTree.parse(self.new / "site/badge.svg")
                                          .getroot().itertext()))

    def test_a_workload_by_mouse(self):
        self.click("w")
        self.see("Time by kernel", "failed\t2")
        for selector in (".band", ".mark.worse", ".mark.environment", ".area"):
            self.find(selector)
        self.after(ActionChains(self.browser).move_to_element(self.find(".plot")).click_and_hold()
                   .move_by_offset(300, 0).release().perform)
        self.assertNotIn("2026-01-01", self.find(".plot").text)
        self.click("kernel time")
        self.after(lambda: Select(self.find("select")).select_by_index(20))
        shared = self.text()
        self.assertRegex(shared, r"Difference\nadd\t1\t.*\t\+")
        self.browser.refresh()
        wait_until(lambda: self.text() == shared)

    def test_a_workload_by_keyboard(self):
        self.after(lambda: self.find("td a[href*='workload=w']").send_keys(Keys.ENTER))
        self.find(".line")
        self.find(".plot").send_keys(Keys.HOME, Keys.RIGHT)
        self.assertIn("2026-01-02", self.text(".readout"))
        self.after(lambda: self.find(".plot").send_keys("+"))
        self.assertIn("to=", self.browser.current_url)
        self.assertEqual(self.browser.switch_to.active_element, self.find(".plot"))

    def each_page(self):
        for link, text in [(HOSTILE, HOSTILE), ("Runner health", "inconclusive 50%"),
                           ("Performance", HOSTILE)]:
            self.click(link)
            self.see(text)
            yield link

    def test_names_stay_text(self):
        for page in self.each_page():
            with self.subTest(page):
                self.assertEqual(self.browser.find_elements("tag name", "img"), [])

    def test_pages_fit_a_phone(self):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        for page in self.each_page():
            with self.subTest(page):
                self.assertLessEqual(
                    self.browser.execute_script("return document.documentElement.scrollWidth"), 360)

    def test_another_site_is_not_overwritten(self):
        self.write("other/index.html", "mine")
        self.gate("dashboard", "--out", "other", code=2)


@needs_real_histories
class RealDashboardTest(BrowserCase):
    def test_each_history_can_be_clicked_through(self):
        for file in sorted(REAL_HISTORIES.glob("*.gz")):
            with self.subTest(file.name):
                self.gate("history", "import", file, "--db", file.stem)
                self.open("--db", file.stem, *["--only", "*Qwen3.5*"] * ("atom" in file.name))
                self.after(self.find(".event a[href^='#']").click)
                self.find(".mark.worse")
                self.after(self.find("td a[href^='#']").click)
                self.find(".mark.chosen")
                self.click("Runner health")
