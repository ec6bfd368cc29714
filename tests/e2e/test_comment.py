"""The pull request's comment, against a server on loopback."""

import json

from fake_github import FakeGitHub, GitHubCase
from harness import REAL_CAPTURES, needs_real_captures
from rendered import Rendered

MARKER = "<!-- kernelgate:cpu -->\n"


class CommentTest(GitHubCase):
    def setUp(self):
        super().setUp()
        self.report()

    def test_a_second_report_edits_the_first_comment(self):
        self.assertIn("created", self.comment().stdout)
        self.report([{"id": "w", "status": "regressed"}], "fail")
        self.assertIn("updated", self.comment().stdout)
        (comment,) = self.github.comments
        self.assertTrue(comment["body"].startswith(MARKER + "## 🔴 kernelgate: fail"))

    def test_another_key_gets_a_comment_of_its_own(self):
        self.comment()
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
            with self.subTest(worked=worked):
                self.github.comments.clear()
                self.github.fail_once("POST", 502, after_doing_it=worked)
                self.comment()
                self.assertEqual(len(self.github.comments), 1)

    def test_rate_limits_are_waited_out(self):
        self.github.fail_once("GET", 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1})
        self.github.fail_once("POST", 429, {"Retry-After": 0})
        self.comment()
        self.assertEqual(len(self.github.comments), 1)

    def test_a_wait_beyond_the_limit_is_refused(self):
        self.github.fail_once("GET", 403, message="You have exceeded a secondary rate limit")
        self.assertIn("--max-wait", self.comment("--max-wait", "5s", code=2).stderr)

    def test_a_redirect_keeps_its_method(self):
        path = "/repositories/1/issues/7/comments"
        self.github.fail_once("POST", 301, {"Location": self.github.url + path})
        self.comment()
        self.assertEqual(len(self.github.comments), 1)

    def test_a_redirect_to_another_origin_is_refused(self):
        path = "/repositories/1/issues/7/comments"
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

    def test_a_read_only_token_is_told_which_permission_it_lacks(self):
        self.github.read_only = True
        self.assertIn("pull-requests: write", self.comment(code=2).stderr)
        self.assertEqual(self.github.writes(), ["POST"])

    def test_a_wrong_token_is_never_printed(self):
        self.env["GITHUB_TOKEN"] = "wrong-secret"
        error = self.comment(code=2).stderr
        self.assertIn("Bad credentials", error)
        self.assertNotIn("wrong-secret", error)

    def test_a_missing_token_is_asked_for(self):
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

    def test_a_large_report_is_cut_to_its_worst_rows(self):
        kernels = [{"name": f"kernel_{n}_" + "x" * 500, "status": "regressed", "delta_ns": 5}
                   for n in range(20)]
        self.report([{"id": f"model{n}-" + "é" * 60, "status": "regressed" if n % 2 else "pass",
                      "change": -n / 1000, "kernels": kernels} for n in range(500)], "fail")
        self.comment()
        body = self.github.comments[0]["body"]
        self.assertLessEqual(len(body.encode()), 60_000)
        self.assert_has(body, "250 regressed", "model499-", "left out here")
        self.assertEqual(Rendered(body).open, [])


class EndToEndTest(GitHubCase):
    def replay(self, base, new):
        self.install_profiler()
        self.suite("name: decode, batch: 8, command: [cat, rate.txt]", profiler="rocprofv3")
        self.build(self.new, 1000, **base)
        self.gate("baseline", "update")
        self.build(self.new, 950, **new)
        self.gate("check", code=1)
        self.gate("comment", "kernelgate-out/report.json", "--pr", 7)
        return self.github.comments[0]["body"]

    def test_the_slower_kernel_is_named_first(self):
        body = self.replay({"kernels": [["a", 900], ["b", 100]]},
                           {"kernels": [["a", 900], ["b", 150]]})
        self.assertEqual(Rendered(body).cells[:6],
                         ["decode", "8", "950.00", "1,000.00", "-5.00%", "🔴 regressed"])
        self.assertIn("`b` is 50% slower in decode (+50 ns", body.splitlines()[3])


@needs_real_captures
class RealEndToEndTest(EndToEndTest):
    def test_the_slower_kernel_is_named_first(self):
        folder = REAL_CAPTURES / "rocprofv3-csv/sllm-attn-decode"
        body = self.replay({"replay": str(folder / "default")},
                           {"replay": str(folder / "shared-fallback")})
        self.assertIn("`ullm_paged_decode_attn_f32_kernel` is", body.splitlines()[3])
