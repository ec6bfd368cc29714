"""The comment, against a server on loopback."""

import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

from fake_github import TOKEN, FakeGitHub
from harness import REAL_CAPTURES, Case, needs_real_captures

MARKER = "<!-- kernelgate:cpu -->\n"
HOSTILE = ["a|b", "a\\|b", "`tick`", "``` fence", "<img src=x onerror=alert(1)>", "@octocat",
           "#12", "__bold__", "[link](https://example.invalid)", "www.example.invalid", "$x$",
           "::error::boom", "x ##[error]boom", "two\n::warning::lines", "</details>", "&#64;team",
           "- item", "~~gone~~", ":smile:", "!"]


class Rendered(HTMLParser):
    """Markdown as GitHub's parser renders it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.cells, self.open = set(), "", [], []
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.run(["cmark-gfm", "--unsafe", *extensions], input=markdown, check=True,
                                 capture_output=True, encoding="utf-8").stdout)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(tag)
        if tag == "td":
            self.cells.append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "td" in self.open:
            self.cells[-1] += data
        if "code" not in self.open:
            self.prose += data


class GitHubCase(Case):
    def setUp(self):
        super().setUp()
        self.github = FakeGitHub()
        self.addCleanup(self.github.close)
        self.env.update(GITHUB_API_URL=self.github.url, GITHUB_TOKEN=TOKEN, GITHUB_REPOSITORY="o/r")

    def report(self, workloads=({"id": "w", "status": "pass"},), verdict="pass", **more):
        return self.write("report.json", json.dumps(
            {"schema": 1, "verdict": verdict, "target": "cpu", "workloads": workloads, **more}))

    def comment(self, *arguments, code=0):
        return self.gate("comment", "report.json", "--pr", 7, *arguments, code=code)


class CommentTest(GitHubCase):
    def setUp(self):
        super().setUp()
        self.report()

    def test_one_comment_is_created_and_then_edited(self):
        self.assertIn("created", self.comment().stdout)
        self.report([{"id": "w", "status": "regressed"}], "fail")
        self.assertIn("updated", self.comment().stdout)
        (comment,) = self.github.comments
        self.assertTrue(comment["body"].startswith(MARKER + "## 🔴 kernelgate: fail"))
        self.comment("--key", "other --> key")
        self.assertEqual(len(self.github.comments), 2)

    def test_ours_is_found_on_page_three_among_look_alikes(self):
        others = [self.github.add_comment(MARKER + "forged", "stranger"),
                  self.github.add_comment("quoting\n" + MARKER), self.github.add_comment(None),
                  *(self.github.add_comment("talk", None) for _ in range(230))]
        before = json.dumps(others)
        ours = self.github.add_comment(MARKER.strip() + "\r\nold")
        self.comment()
        self.assertIn("kernelgate: pass", ours["body"])
        self.assertEqual((json.dumps(others), self.github.writes()), (before, ["PATCH"]))

    def test_a_personal_token_edits_its_owners_comment(self):
        self.github.login = "maintainer"
        self.github.add_comment(MARKER + "the bot's")
        self.comment()
        self.comment()
        self.assertEqual(self.github.writes(), ["POST", "PATCH"])

    def test_a_deleted_comment_is_made_anew(self):
        self.github.add_comment(MARKER)
        self.github.fail_once("PATCH", 404)
        self.comment()
        self.assertEqual(self.github.writes(), ["PATCH", "POST"])

    def test_a_post_that_worked_is_not_repeated_after_a_502(self):
        for worked in (True, False):
            self.github.comments.clear()
            self.github.fail_once("POST", 502, after_doing_it=worked)
            self.comment()
            self.assertEqual(len(self.github.comments), 1)

    def test_rate_limits_are_waited_out_up_to_a_limit(self):
        self.github.fail_once("GET", 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1})
        self.github.fail_once("POST", 429, {"Retry-After": 0})
        self.comment()
        self.assertEqual(len(self.github.comments), 1)
        self.github.fail_once("GET", 403, message="You have exceeded a secondary rate limit")
        self.assertIn("--max-wait", self.comment("--max-wait", "5s", code=2).stderr)

    def test_a_redirect_keeps_its_method_and_stays_on_the_origin(self):
        path = "/repositories/1/issues/7/comments"
        self.github.fail_once("POST", 301, {"Location": self.github.url + path})
        self.comment()
        self.assertEqual(len(self.github.comments), 1)
        elsewhere = FakeGitHub()
        self.addCleanup(elsewhere.close)
        self.github.fail_once("GET", 307, {"Location": elsewhere.url + path})
        self.github.fail_once("GET", 502)
        self.assertIn("another host", self.comment(code=2).stderr)
        self.assertEqual(elsewhere.requests, [])

    def test_a_proxy_is_used(self):
        self.env.update(http_proxy=self.github.url.removesuffix("/api/v3"),
                        GITHUB_API_URL="http://127.0.0.1:1/api/v3")
        self.comment()
        self.assertEqual(len(self.github.comments), 1)

    def test_refusals_name_their_remedy_and_never_the_token(self):
        self.github.read_only = True
        self.assertIn("pull-requests: write", self.comment(code=2).stderr)
        self.assertEqual(self.github.writes(), ["POST"])
        self.env["GITHUB_TOKEN"] = "wrong-secret"
        error = self.comment(code=2).stderr
        self.assertIn("Bad credentials", error)
        self.assertNotIn("wrong-secret", error)
        del self.env["GITHUB_TOKEN"]
        self.assertIn("set GITHUB_TOKEN", self.comment(code=2).stderr)

    def test_outside_actions_an_older_report_gives_way_to_the_heads(self):
        self.github.add_pull(7, "b" * 40)
        for commit, verdict in (("a", "fail"), ("b", "pass"), ("a", "fail")):
            self.report(verdict=verdict, commit=commit * 40)
            self.comment()
        self.assertEqual(self.github.writes(), ["POST", "PATCH"])
        self.assertIn("kernelgate: pass", self.github.comments[0]["body"])

    def test_a_refused_status_does_not_cost_the_comment(self):
        self.report(commit="a" * 40)
        self.github.may_set_status = False
        self.assertIn("statuses=write", self.comment("--status", code=2).stderr)
        self.assertEqual(len(self.github.comments), 1)

    def test_a_large_report_keeps_its_verdict_and_its_worst_rows(self):
        kernels = [{"name": f"kernel_{n}_" + "x" * 500, "status": "regressed", "delta_ns": 5}
                   for n in range(20)]
        self.report([{"id": f"model{n}-" + "é" * 60, "status": "regressed" if n % 2 else "pass",
                      "change": -n / 1000, "kernels": kernels} for n in range(500)], "fail")
        self.comment()
        body = self.github.comments[0]["body"]
        self.assertLessEqual(len(body.encode()), 60_000)
        self.assert_has(body, "250 regressed", "model499-", "left out here")
        self.assertEqual(Rendered(body).open, [])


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
            done = self.gate("check", "-v", "--format", form, code=1)
            self.assertIsNone(re.search(r"(?m)^\s*::|##\[", done.stdout + done.stderr), form)
        self.assert_inert(self.output("report.md"))


class EndToEndTest(GitHubCase):
    def replay(self, base, new):
        self.install_profiler()
        self.suite("name: decode, batch: 8, command: [cat, rate.txt]", profiler="rocprofv3")
        self.build(self.new, 1000, **base)
        self.gate("baseline", "update")
        self.build(self.new, 950, **new)
        self.gate("check", code=1)
        self.gate("comment", "kernelgate-out/report.json", "--pr", 7)
        return Rendered(self.github.comments[0]["body"]).cells

    def test_the_slower_kernel_arrives_under_its_row(self):
        cells = self.replay({"kernels": [["a", 900], ["b", 100]]},
                            {"kernels": [["a", 900], ["b", 150]]})
        self.assertEqual(cells[:6], ["decode", "8", "950.00", "1,000.00", "-5.00%", "🔴 regressed"])
        self.assertEqual(cells[12:17], ["↳ b", "", "150 ns", "100 ns", "+50 ns"])


@needs_real_captures
class RealEndToEndTest(EndToEndTest):
    def test_the_slower_kernel_arrives_under_its_row(self):
        folder = REAL_CAPTURES / "rocprofv3-csv/sllm-attn-decode"
        cells = self.replay({"replay": str(folder / "default")},
                            {"replay": str(folder / "shared-fallback")})
        self.assertEqual(cells[12], "↳ ullm_paged_decode_attn_f32_kernel")
