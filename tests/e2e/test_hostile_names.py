"""Names and logs that look like markup or runner commands stay text."""

import json
import re
from xml.etree import ElementTree

from fake_github import GitHubCase
from rendered import Rendered

HOSTILE = ["a|b", "a\\|b", "`tick`", "``` fence", "<img src=x onerror=alert(1)>", "@octocat",
           "#12", "__bold__", "[link](https://example.invalid)", "www.example.invalid", "$x$",
           "::error::boom", "x ##[error]boom", "two\n::warning::lines", "</details>", "&#64;team",
           "- item", "~~gone~~", ":smile:", "!"]


class HostileNameTest(GitHubCase):
    def assert_inert(self, markdown):
        page = Rendered(markdown)
        self.assertLessEqual(page.tags, {"h2", "h3", "p", "ul", "li", "table", "thead", "tbody",
                                         "tr", "th", "td", "code", "pre", "details", "summary"})
        self.assertNotRegex(page.prose, r"@\w|#\d|\$x|:smile:")
        self.assertEqual(page.open, [])
        return page

    def test_every_field_of_a_report_stays_text(self):
        self.report([{
            "id": name, "batch": name, "target": name, "status": "regressed", "reason": name,
            "change": -0.5, "notes": [name], "log_tail": name + "\n```", "compared_with": name,
            "accuracy": "fail", "accuracy_message": name, "accuracy_log_tail": name,
            "metrics": [{"name": name, "unit": name, "better": "lower", "new": 1, "change": 0,
                         "tolerance": 0.1, "rule": name}],
            "kernels": [{"name": name, "renamed_from": name + "2", "status": "regressed",
                         "delta_ns": 1, "changes": [{"property": name, "base": name}]}],
            "regions": [{"name": name}], "advice": [{"id": name, "text": f"{name}\n{name}"}],
        } for name in HOSTILE], "fail", notes=HOSTILE, accept_command="```\n@octocat")
        body = self.gate("merge", "report.json", "--format", "markdown", code=1).stdout
        cells = self.assert_inert(body).cells
        for name in HOSTILE:
            self.assertIn(name.replace("\n", " ").replace("##[", "## ["), cells)
        ElementTree.fromstring(self.output("junit.xml"))

    def test_nothing_from_a_workload_is_a_command_to_the_runner(self):
        self.write("noisy.sh", r"printf '::error::x\n ::stop-commands::y ##[error]z \377\n'; false")
        self.suite(*(f"name: {json.dumps(name)}, command: [sh, noisy.sh]" for name in HOSTILE),
                   top="budget: {retries: 0}")
        for form in ("text", "markdown", "json", "html", "junit"):
            with self.subTest(form):
                done = self.gate("check", "-v", "--format", form, code=1)
                self.assertIsNone(re.search(r"(?m)^\s*::|##\[", done.stdout + done.stderr), form)
        self.assert_inert(self.output("report.md"))
