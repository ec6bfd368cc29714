"""Incidents, their triage, and their issues on a server on loopback."""

import json
import shlex

from fake_github import GitHubCase
from runs import HistoryCase, commit_of

CRASH = {"samples": [{"outcome": "error"}]}
WRONG = {"accuracy": {"outcome": "inaccurate"}}


class IncidentCase(HistoryCase):
    def incidents(self, *arguments):
        return json.loads(self.gate("history", "changes", "--format", "json", *arguments).stdout)["incidents"]

    def rebuild(self):
        for file in self.new.glob("kernelgate.db*"):
            file.unlink()
        self.add("data")


class IncidentTest(IncidentCase):
    def test_one_cause_is_one_incident_with_the_narrowest_range(self):
        for night in range(40):
            gemm = 600 if night < 21 else 750
            self.night(night, self.workload("daily", gemm),
                       self.workload("other", add=400 + 150 * (night > 20)),
                       *[self.workload("rare", gemm)] * (night % 3 == 1))
        self.add()
        found = {tuple(sorted({member["workload"] for member in incident["members"]})): incident["range"]
                 for incident in self.incidents()}
        cliff = [commit_of(20), commit_of(21)]
        self.assertEqual(found, {("daily", "rare"): cliff, ("other",): cliff})

    def test_a_loss_keeps_its_id_from_the_first_morning_on(self):
        for night in range(15):
            self.night(night)
        self.add()
        seen = []
        for night in range(15, 21):
            self.add(self.night(night, self.workload(gemm=1600)))
            (incident,) = self.incidents()
            seen.append((incident["id"], incident["unconfirmed_runs"]))
        self.assertEqual(seen, [(seen[0][0], runs) for runs in (1, 2, 0, 0, 0, 0)])

    def test_a_single_bad_night_is_withdrawn(self):
        for night in range(16):
            self.night(night, self.workload(gemm=1600 if night == 15 else 600))
        self.add()
        self.assertIn("Seen once", self.gate("history", "changes").stdout)
        self.add(self.night(16))
        self.assertEqual(self.incidents(), [])

    def test_failures_and_silence_stay_listed(self):
        for night in range(20):
            self.night(night,
                       self.workload("wrong", accuracy={"outcome": "inaccurate" if night > 7 else "ok"}),
                       self.workload("broken", **{"samples": [{"outcome": "error"}]} if night > 9 else {}),
                       *[self.workload("gone")] * (night < 15))
        self.add()
        found = {each["kind"]: (each["members"][0]["workload"], each["range"][0])
                 for each in self.incidents()}
        self.assertEqual(found, {"accuracy": ("wrong", commit_of(7)), "crash": ("broken", commit_of(9)),
                                 "silence": ("gone", commit_of(14))})

    def test_a_target_that_stops_is_listed_and_a_weekly_one_is_not(self):
        for night in range(26):
            self.add(self.night(night))
            for target in ["dead"] * (night < 20) + ["weekly"] * (night % 7 == 5):
                self.add(self.night(night, target=target))
        self.assertEqual([(each["kind"], each["members"][0]["target"]) for each in self.incidents()],
                         [("silence", "dead")])

    def test_drift_that_a_step_explains_is_not_listed_again(self):
        for night in range(40):
            self.night(night, self.workload(gemm=600 if night < 20 else 750))
        self.add()
        self.assertEqual([each["kind"] for each in self.incidents("--pin", commit_of(5)[:7])], ["step"])

    def test_an_acceptance_survives_a_rebuild(self):
        for night in range(30):
            self.night(night, self.workload(gemm=600 if night < 20 else 750))
        self.add("nights", "--runs", "data")
        (incident,) = self.incidents()
        self.gate("history", "accept", incident["id"], "--runs", "data", code=2)
        self.gate("history", "accept", incident["id"], "--reason", "exact GELU", "--runs", "data")
        self.rebuild()
        self.assertEqual([(each["id"], each["state"], each["reason"]) for each in self.incidents()],
                         [(incident["id"], "accepted", "exact GELU")])
        self.gate("history", "reopen", incident["id"], "--runs", "data")
        self.rebuild()
        self.assertEqual(self.incidents()[0]["state"], "open")

    def test_the_bisect_line_finds_the_commit_among_those_listed(self):
        self.suite("name: w, command: [cat, rate.txt]", top="base: {build: 'true'}")
        commits = []
        for number in range(24):
            self.build(self.new, 100 if number < 21 else 80)
            commits.append(self.commit(f"Change {number}"))
            if number % 4 == 3:
                self.night(number // 4, self.workload(gemm=600 if number < 21 else 850), target="cpu",
                           commit=commits[-1])
        self.add()
        (incident,) = self.incidents()
        self.assertEqual([each["commit"] for each in incident["commits"]], commits[20:])
        self.assertEqual(self.json(*shlex.split(incident["bisect_command"])[1:])["commit"], commits[21])


class IssueTest(IncidentCase, GitHubCase):
    def sync(self, *arguments, code=0):
        return self.gate("history", "issues", "--runs", "data", *arguments, code=code)

    def states(self):
        return [issue["state"] for issue in self.github.issues]

    def plant(self, count=1):
        """Each workload steps down on a night of its own."""
        for night in range(22):
            self.night(night,
                       *(self.workload(f"w{i}", 750 if night >= 10 + 3 * i else 600) for i in range(count)))
        self.add("nights", "--runs", "data")

    def test_thirty_nights(self):
        trailer = {"workloads": ["traded"], "most": 0.2, "reason": "exact GELU", "commit": "abc"}
        events = []
        for night in range(30):
            run = self.night(night, self.workload("steady"),
                             self.workload("mended", add=600 if 8 <= night < 15 else 400),
                             *(self.workload(name, gemm=750 if night >= 20 else 600) for name in ("a", "b")),
                             self.workload("traded", add=550 if night >= 24 else 400),
                             acceptances=[trailer] * (night == 24))
            self.add(run, "--runs", "data")
            self.rebuild()
            before = self.states()
            self.sync()
            events += [(night, i, state) for i,
                       state in enumerate(self.states()) if before[i:i + 1] != [state]]
        self.assertEqual(events, [(8, 0, "open"), (15, 0, "closed"), (20, 1, "open")])
        mended, lasting = self.github.issues
        self.assertEqual(mended["state_reason"], "completed")
        self.assertRegex(lasting["title"], r"^2 workloads are up to 1\d.*% slower in gemm")
        self.assert_has(lasting["body"], f"{commit_of(19)[:7]}..{commit_of(20)[:7]}", "kernelgate bisect")
        self.assertNotIn("Seen once", lasting["body"])
        self.assertEqual(sorted(each["state"] for each in self.incidents()), ["accepted", "fixed", "open"])

    def test_nothing_is_posted_twice_even_without_the_notes(self):
        self.plant()
        for number in range(120):
            self.github.add_issue(f"Another issue, {number}", "")
        self.github.fail_once("POST", 502, after_doing_it=True)
        self.sync()
        self.add("nights", "--db", "other.db")
        self.gate("history", "issues", "--db", "other.db")
        self.assertEqual(self.github.writes(), ["POST"])

    def test_only_so_many_are_opened_at_once(self):
        self.plant(3)
        self.assertIn("1 more issue", self.sync("--max-new", 2).stderr)
        self.assertEqual(len(self.github.issues), 2)
        self.sync("--max-new", 2)
        self.assertEqual(len(self.github.issues), 3)

    def test_closing_an_issue_accepts_and_reopening_takes_that_back(self):
        self.plant()
        self.sync()
        for state, expected in (("closed", "accepted"), ("open", "open")):
            self.github.issues[0]["state"] = state
            self.sync()
            self.rebuild()
            self.assertEqual((self.states(), self.incidents()[0]["state"]), ([state], expected))

    def test_accepting_closes_the_issue(self):
        self.plant()
        self.sync()
        self.gate("history", "accept", self.incidents()[0]["id"], "--reason", "exact GELU", "--runs", "data")
        self.sync()
        self.assertEqual((self.states(), self.github.issues[0]["state_reason"]), (["closed"], "not_planned"))

    def play(self, nights, closed_after=None):
        """Twelve calm nights come first. A night maps workloads to the time of their gemm, or to
        what differs from a sound run. Returns the states of the issues."""
        for night, workloads in enumerate([dict.fromkeys(nights[0], 600)] * 12 + nights, -12):
            self.add(self.night(night + 12, *(
                self.workload(name, **how) if isinstance(how, dict) else self.workload(name, how)
                for name, how in workloads.items())))
            if night >= 0:
                self.sync()
            if night == closed_after:
                self.github.issues[0]["state"] = "closed"
        return self.states()

    def test_an_acceptance_covers_no_larger_loss(self):
        self.assertEqual(self.play([{"w": 660}] + [{"w": 740}] * 6, closed_after=0)[-1], "open")

    def test_an_acceptance_covers_no_other_workload(self):
        self.play([{"a": 700, "b": 600}], closed_after=0)
        self.sync()
        for night in (12, 13, 14):
            self.night(night, self.workload("a", 700), *[self.workload("b", 700)] * (night == 14))
        self.add("nights", "data", "--db", "later.db")
        self.assertEqual([(each["state"], each["members"][0]["workload"])
                          for each in self.incidents("--db", "later.db")], [("open", "b"), ("accepted", "a")])

    def test_an_acceptance_ends_with_a_recovery(self):
        self.assertIn("open",
                      self.play([{"w": 850}] * 6 + [{"w": 600}] * 3 + [{"w": 850}] * 6, closed_after=5))

    def test_an_accepted_accuracy_failure_hides_no_crash(self):
        self.assertEqual(self.play([{"w": WRONG}, {"w": CRASH}], closed_after=0), ["closed", "open"])
        self.changes("--fail-on-new", code=1)

    def test_half_a_recovery_is_none(self):
        self.assertEqual(self.play([{"w": 1600}] * 6 + [{"w": 900}] * 6), ["open"])

    def test_a_failure_that_comes_and_goes_has_one_issue(self):
        self.assertEqual(self.play([{"w": CRASH}, {"w": 600}] * 3 + [{"w": CRASH}]), ["open"])

    def test_what_the_runner_cannot_run_is_silent(self):
        self.play([{"a": 600, "b": {"samples": [{"outcome": "unavailable"}]}}])
        self.assertEqual([issue["title"] for issue in self.github.issues], ["b has stopped reporting on gpu"])

    def test_text_above_the_marker_opens_no_second_issue(self):
        self.plant()
        self.sync()
        self.github.issues[0]["body"] = "Looking into it.\r\n" + self.github.issues[0]["body"]
        self.sync()
        self.assertEqual(self.states(), ["open"])

    def test_a_copy_of_the_marker_in_another_persons_issue_accepts_nothing(self):
        self.plant()
        self.sync()
        copy = self.github.add_issue("Mine", self.github.issues[0]["body"], "someone")
        copy["state"] = "closed"
        self.github.issues.reverse()
        self.sync()
        self.assertEqual(self.incidents()[0]["state"], "open")
