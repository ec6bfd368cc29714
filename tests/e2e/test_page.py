"""The HTML report in a browser."""

from selenium.webdriver import Keys

import captures
from browser import BrowserCase

LONG = ("void ck::gemm_xdl_cshuffle<" + "ck::Sequence<4, 64, 1>, " * 30
        + "ck::NeedleInTheMiddle, " + "ck::Tuple<half, float>, " * 30 + "true>(half const*, half*)")
SMALL = [[f"small_{n}", 1000 + n] for n in range(600)]
KERNEL_TABLE = "//table[.//th[1]='Kernel']"


class PageTest(BrowserCase):
    def setUp(self):
        super().setUp()
        for side, gemm in [("old", [LONG, 600_000]), ("new", [LONG, 900_000, {"scratch": 256}])]:
            trace = captures.loop([gemm, ["softmax", 2_000_000], *SMALL], regions={"softmax": "attention"})
            captures.write_csv(trace, self.new / side / "1")

    def show(self, *arguments, code=0):
        page = self.write("page.html", self.gate(*arguments, "--format", "html", code=code).stdout)
        self.browser.get(page.as_uri())

    def show_comparison(self):
        self.show("compare", "old", "new", code=1)

    def kernels(self):
        """The first cell of each row that is shown."""
        return self.browser.execute_script(
            "return [...arguments[0].rows].slice(1).filter(row => !row.closest('[hidden]'))"
            ".map(row => row.cells[0].textContent)", self.browser.find_element("xpath", KERNEL_TABLE))

    def sort_by(self, title):
        self.browser.find_element("xpath", f"{KERNEL_TABLE}//button[.='{title}']").send_keys(Keys.ENTER)

    def test_a_search_finds_what_only_the_full_name_has(self):
        self.show_comparison()
        self.assertNotIn("Needle", "".join(self.kernels()))
        self.find("#search").send_keys("needleinthe")
        self.assertEqual(len(self.kernels()), 1)
        self.assertIn("gemm", self.kernels()[0])
        self.find("#search").send_keys(Keys.BACKSPACE * 11)
        self.assertEqual(len(self.kernels()), 603)

    def test_a_table_sorts_by_value_and_keeps_its_total_last(self):
        self.show_comparison()
        self.sort_by("Old")
        self.assertEqual(self.kernels()[::602], ["softmax", "Total"])
        self.sort_by("Old")
        self.assertEqual(self.kernels()[::602], ["small_0", "Total"])
        self.sort_by("Kernel")
        self.assertLess(self.kernels().index("small_9"), self.kernels().index("small_10"))

    def test_a_full_name_is_read_and_copied(self):
        self.show_comparison()
        self.browser.find_element("xpath", KERNEL_TABLE + "//code").click()
        self.assertEqual(self.text(".whole code"), LONG)
        self.find(".copy").click()
        self.find("#search").send_keys(Keys.CONTROL, "v")
        self.assertEqual(self.find("#search").get_attribute("value"), LONG)

    def test_nothing_needs_scrolling_sideways(self):
        self.show_comparison()
        self.find("#full-names").click()
        self.see("scratch 0 → 256 B", "NeedleInTheMiddle")
        for width in (1200, 820, 390):
            self.resize(width)
            self.assertEqual(self.overflowing("td, p, .value"), [])

    def test_it_names_its_captures_device_and_date(self):
        self.show_comparison()
        self.see("Old is old, and new is new", "gfx942 Test GPU", "made this page on 20")

    def test_a_summary_has_all_its_rows_and_shapes_stay_under_their_kernel(self):
        captures.write_csv(captures.loop([["two", 5, {"grid": 512}], ["two", 9], *SMALL]),
                           self.new / "shapes/1")
        self.show("summarize", "shapes")
        self.see("Capture: shapes", "gfx942 Test GPU")
        self.sort_by("Calls")
        self.assertEqual([name[:3] for name in self.kernels()[:4]], ["two", "↳ 1", "↳ 5", "sma"])
        self.assertEqual(len(self.kernels()), 603)
