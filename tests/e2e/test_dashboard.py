"""The dashboard in headless Chromium, from file://."""

import re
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
        self.assert_has(self.text(".incident"), "2026-01-31", "w in add", "ROCm 7.0 → ROCm 7.1")
        self.assertEqual(self.find(".when a").get_attribute("href"),
                         f"https://example.invalid/o/r/compare/{commit_of(29)}...{commit_of(30)}")

    def test_a_search_survives_a_reload(self):
        self.find("#search").send_keys("onerror gemm")
        self.assertNotIn("2026-01-31", self.text(".incident"))
        self.browser.refresh()
        self.see("Open incidents (1)")

    def test_the_badge_counts_the_open_incidents(self):
        badge = ElementTree.parse(self.new / "site/badge.svg").getroot()
        self.assertIn("2 incidents", "".join(badge.itertext()))

    def test_a_workload_by_mouse(self):
        self.visit("w")
        self.see("Time by kernel", "failed\t2")
        for selector in (".band", ".mark.worse", ".mark.environment", ".area"):
            self.find(selector)
        self.after(ActionChains(self.browser).move_to_element(self.find(".plot")).click_and_hold()
                   .move_by_offset(300, 0).release().perform)
        self.assertNotIn("2026-01-01", self.find(".plot").text)
        self.click("kernel time")
        self.after(lambda: Select(self.find("[id='menu Older']")).select_by_index(20))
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
        self.assertIn("2026-01-02", self.text(".readout"))
        self.assertEqual(self.browser.switch_to.active_element, self.find(".plot"))

    def test_the_chosen_point_is_read_out(self):
        self.visit("w")
        self.after(ActionChains(self.browser).move_to_element(self.find(".plot")).click().perform)
        self.assertRegex(self.text(".readout"), r"^(99|100)\S*\sitems/s 2026-01-(19|20)")

    def test_two_runs_are_compared_from_the_older_to_the_newer(self):
        self.visit("w")
        for key in (Keys.END, Keys.HOME):
            self.find(".line")
            self.after(lambda: self.find(".plot").send_keys(key, Keys.ENTER))
        self.assertIn("2026-01-01", self.text(".readout"))
        self.assertRegex(self.text(), r"Change\nrate\t.*\t−[89]\.\d%")

    def test_a_link_from_the_overview_selects_its_step(self):
        self.after(self.find(".member a").click)
        self.assertIn("2026-01-31", self.text(".readout"))
        self.assertRegex(self.text(), r"Two runs[^§]*a00001d\.\.a00001e")

    def test_what_is_on_screen_can_be_searched_for(self):
        for text in ("a00001d..a00001e", commit_of(29), "add", "7.1", self.text(".incident code")):
            with self.subTest(text):
                self.find("#search").clear()
                self.find("#search").send_keys(text)
                self.see("Open incidents (1)", "2026-01-31")

    def test_a_month_can_be_picked(self):
        self.visit("w")
        self.after(lambda: Select(self.find("[id='menu Month']")).select_by_value("2026-02"))
        self.find(".date")
        self.assertEqual(re.findall(r"2026-\d\d", self.find(".plot").text)[0], "2026-02")

    def each_page(self):
        for link, text in [(HOSTILE, HOSTILE), ("Runner health", "2026-02-09: 50% in 2 results"),
                           ("Performance", HOSTILE)]:
            self.click(link)
            self.see(text)
            yield link

    def test_names_stay_text(self):
        for page in self.each_page():
            with self.subTest(page):
                self.assertEqual(self.browser.find_elements("tag name", "img"), [])

    def test_pages_fit_a_phone(self):
        self.resize(360)
        for page in self.each_page():
            with self.subTest(page):
                self.assertLessEqual(
                    self.browser.execute_script("return document.documentElement.scrollWidth"), 360)
                self.assertEqual(self.overflowing("td, .member"), [])
        self.visit("w")
        self.see("in add (+")
        self.assertEqual(self.overflowing("td"), [])

    def test_another_site_is_not_overwritten(self):
        self.write("other/index.html", "mine")
        self.gate("dashboard", "--out", "other", code=2)


class StateTest(BrowserCase):
    def test_last_night_leads(self):
        for night in range(20):
            self.night(night, self.workload("halved", gemm=1600 if night == 19 else 600),
                       self.workload("fine"),
                       self.workload("broken", **{"samples": [{"outcome": "error"}]} if night > 17 else {}))
        self.add()
        self.open()
        self.assertRegex(self.text("#state"), "2026-01-20.*not clean: 1 workload failing, 1 workload worse")
        self.see("2 open incidents", "Failures (1)", "seen once")
        self.find(".spark .worse")
        self.click("1 workload failing")
        self.assertNotIn("halved", self.text())
        self.visit("broken")
        self.see("no value", "no kernel was recorded")
        self.find(".mark.failed")
        self.click("Runner health")
        self.see("Crashed on gpu", "The week to 2026-01-20")

    def test_a_spike_is_marked_and_the_latest_value_is_on_the_scale(self):
        for night in range(160):
            self.night(night, self.workload("spike", gemm=1600 if night == 70 else 600),
                       self.workload("halved", gemm=1600 if night == 159 else 600))
        self.add()
        self.open()
        self.visit("spike")
        self.assertRegex(self.find(".beyond").get_attribute("textContent"), "Off the scale: (49|50)")
        self.click("Performance")
        self.visit("halved")
        self.find(".line")
        self.assertRegex(self.find(".plot").text, r"^[45]0\n")

    def test_the_time_axis_shows_a_gap_and_no_date_twice(self):
        for night in (0, 1, 2, 40, 41):
            self.night(night)
        self.add()
        self.open()
        self.see("It was clean")
        self.visit("w")
        self.find(".line")
        self.assertEqual(len(self.find(".plot").find_elements("css selector", ".line")), 2)
        self.after(lambda: Select(self.find("[id='menu Month']")).select_by_value("2026-02"))
        self.find(".date")
        self.assertEqual(re.findall(r"2026\S+", self.find(".plot").text), ["2026-02-10", "2026-02-11"])

    def test_many_series_on_two_targets(self):
        for night in range(4):
            self.night(night, *(self.workload(f"w{i:03}", tags=["llm"] * (i == 7)) for i in range(150)),
                       target=("mi300", "mi355")[night % 2])
        self.add()
        self.open()
        self.find(".more").click()
        self.browser.execute_script("scrollTo(0, 4500)")
        self.visit("w120")
        self.click("With mi355")
        self.find(".points.c1")
        self.assertIn("· mi355", self.text(".readout"))
        self.after(lambda: self.browser.execute_script("history.go(-2)"))
        self.see("w120")
        self.assertGreater(self.browser.execute_script("return scrollY"), 4000)
        for label, value in (("Target", "mi355"), ("Tag", "llm")):
            self.after(lambda: Select(self.find(f"[id='menu {label}']")).select_by_value(value))
        self.see("mi355 (1)", "w007")
        self.assertNotIn("mi300 (", self.text())


# Follows every line of every incident to its workload's page, and returns what the two say.
EVERY_LINE = """
const done = arguments[0];
(async () => {
  for (let more; (more = document.querySelector(".more"));) more.click();
  const said = node => node.textContent.match(/\\d{4}-\\d\\d-\\d\\d/)[0] + " " +
    node.querySelector("code").textContent;
  const lines = [...document.querySelectorAll(".member")].filter(line => line.querySelector("b"))
    .map(line => [line.querySelector("a").hash, line.querySelector("b").textContent + " " +
      said(line.querySelector(".own") || line.closest(".incident").querySelector(".when"))]);
  const pairs = [];
  for (const [hash, overview] of lines) {
    history.replaceState({ "list steps": 1000 }, "", hash);
    const page = html("div", {}, await currentPage());
    const row = [...page.querySelectorAll("td a")].find(link => link.hash === location.hash).closest("tr");
    pairs.push([overview, row.querySelector("b").textContent + " " + said(row)]);
    if (pairs.length % 20 === 0) await new Promise(resolve => setTimeout(resolve));
  }
  done(pairs);
})().catch(error => done(String(error)));
"""


class AgreementTest(BrowserCase):
    def assert_agreement(self, *arguments):
        self.open(*arguments)
        self.browser.set_script_timeout(600)
        pairs = self.browser.execute_async_script(EVERY_LINE)
        self.assertGreater(len(pairs), 1)
        self.assertEqual([pair for pair in pairs if pair[0] != pair[1]], [])

    def test_members_that_are_measured_on_other_nights(self):
        for night in range(40):
            gemm = 600 if night < 21 else 750
            self.night(night, self.workload("daily", gemm), *[self.workload("rare", gemm)] * (night % 3 == 1))
        self.add()
        self.assert_agreement()

    @needs_real_histories
    def test_the_real_histories(self):
        for file in sorted(REAL_HISTORIES.glob("*.gz")):
            with self.subTest(file.name):
                self.gate("history", "import", file, "--db", file.stem)
                self.assert_agreement("--db", file.stem)
