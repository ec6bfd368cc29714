"""Splitting a check into shards, and merging their reports."""

import json

from harness import Case


class ShardTest(Case):
    def setUp(self):
        super().setUp()
        self.suite("name: w, matrix: {n: [1, 2, 3, 4, 5]}, command: [cat, rate.txt]")
        self.build(self.new)
        for target in ("one", "two"):
            self.gate("baseline", "update", "--target", target)

    def shard(self, target, index):
        return self.json("check", "--target", target, "--shard", f"{index}/2",
                         "--out", f"parts/{target}{index}")

    def test_the_split_is_even_by_duration(self):
        file = self.new / "baselines/one/w/n=3.yaml"
        file.write_text(file.read_text().replace("seconds: 1", "seconds: 600"))
        first, second = self.shard("one", 1), self.shard("one", 2)
        self.assertEqual([row["id"] for row in first["workloads"]], ["w/n=3"])
        self.assertEqual(len(second["workloads"]), 4)

    def test_shards_share_the_false_alarm_rate(self):
        self.assertEqual([self.shard("one", index)["false_alarm_rate"] for index in (1, 2)], [0.005] * 2)
        merged = self.json("merge", "parts")
        self.assertEqual((len(merged["workloads"]), merged["false_alarm_rate"]), (5, 0.01))

    def test_what_never_reported_is_inconclusive(self):
        self.shard("one", 1), self.shard("one", 2), self.shard("two", 1)
        self.assert_has(self.gate("merge", "parts", "--format", "markdown", code=3).stdout,
                        "| Test | Target |", "| w/n=2 | two |", "shard 2/2 never reported")
        self.shard("two", 2)
        self.gate("merge", "parts")
        self.gate("merge", "parts", "--target", "three", code=3)

    def test_a_folder_without_reports_is_inconclusive(self):
        self.gate("merge", self.base, code=3)

    def test_a_shard_that_reports_twice_is_refused(self):
        self.shard("one", 1)
        self.assertIn("two reports", self.gate("merge", "parts", "parts", code=2).stderr)

    def test_reports_of_different_commits_are_refused(self):
        self.shard("one", 1)
        self.write("other.json", json.dumps({**self.shard("one", 2), "commit": "abc"}))
        self.assertIn("different commits",
                      self.gate("merge", "parts/one1", "other.json", code=2).stderr)
