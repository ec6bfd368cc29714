"""The history's database: adding, pruning, exporting and surviving faults."""

import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import yaml

from harness import PROGRAM, PROJECT, wait_until
from runs import HistoryCase, commit_of, date_of


class StoreTest(HistoryCase):
    def sql(self, statement, file="kernelgate.db"):
        with closing(sqlite3.connect(self.new / file)) as database, database:
            return database.execute(statement).fetchall()

    def test_adding_a_run_twice_changes_nothing(self):
        for night in range(3):
            self.night(night)
        self.add("nights", "--runs", "data")
        before = (self.new / "kernelgate.db").read_bytes()
        for source in ("nights", "data"):
            self.assertIn("added 0 runs", self.add(source).stdout)
        self.assertEqual((self.new / "kernelgate.db").read_bytes(), before)

    def test_the_database_is_rebuilt_from_its_files(self):
        for night in range(3):
            self.night(night)
        self.add("nights", "--runs", "data")
        self.add("data", "--db", "rebuilt.db")
        for view, count in (("measurements", 6), ("kernels", 6), ("results", 3)):
            with self.subTest(view):
                self.assertEqual(self.rows("--view", view, "--db", "rebuilt.db"),
                                 self.rows("--view", view))
                self.assertEqual(self.sql(f"SELECT count(*) FROM {view}"), [(count,)])

    def test_version_one_opens(self):
        with closing(sqlite3.connect(self.new / "kernelgate.db")) as database:
            database.executescript((PROJECT / "tests/stored/history-1.sql").read_text())
        self.add(PROJECT / "tests/stored/record-1.json", "--db", "fresh.db")
        self.assertEqual(self.rows("--view", "kernels"),
                         self.rows("--view", "kernels", "--db", "fresh.db"))
        self.assertEqual(len(self.rows()), 2)
        self.suite("name: model, matrix: {batch: [8]}, command: [cat, rate.txt]",
                   profiler="rocprofv3")
        self.install_profiler()
        self.build(self.new, 3166.53, kernels=[["add", 9000], ["void gemm<float, 64>(int)", 60000]])
        row = self.result("check", "--db", "kernelgate.db", "--target", "gfx942")
        self.assertEqual([metric["base"] for metric in row["metrics"]], [3166.53, 69000])

    def test_version_one_is_migrated_to_hold_a_decision(self):
        with closing(sqlite3.connect(self.new / "kernelgate.db")) as database:
            database.executescript((PROJECT / "tests/stored/history-1.sql").read_text())
        for night in range(12):
            self.night(night, self.workload(gemm=600 if night < 8 else 900))
        self.add()
        (incident,) = self.json("history", "changes")["incidents"]
        self.gate("history", "accept", incident["id"], "--reason", "known")
        self.assertEqual(self.json("history", "changes")["incidents"][0]["reason"], "known")
        self.assertEqual(len([row for row in self.rows() if row["workload"] != "w"]), 2)

    def test_writers_at_once_lose_nothing(self):
        writers = [self.start("history", "add", self.night(night)) for night in range(8)]
        self.assertEqual([writer.wait() for writer in writers], [0] * 8)
        self.assertEqual(len(self.rows("--view", "results")), 8)

    def large_import(self):
        self.add(self.night(0))
        self.write("large.csv", "date,commit,workload,value\n" + "".join(
            f"{date_of(n // 500)},c{n // 500},w{n % 500},1\n" for n in range(10_000)))
        return ["history", "import", "large.csv"]

    def test_a_killed_writer_leaves_what_was_acknowledged(self):
        arguments = self.large_import()
        with closing(sqlite3.connect(self.new / "kernelgate.db")) as reader:
            reader.executescript("BEGIN; SELECT * FROM run")  # The writer cannot commit past this.
            writer = self.start(*arguments)
            wait_until((self.new / "kernelgate.db-journal").exists)
            writer.kill()
            writer.wait()
        self.assertEqual(len(self.rows()), 2)

    def test_a_full_disk_leaves_what_was_acknowledged(self):
        arguments = self.large_import()
        for reaction, code in ((signal.SIG_IGN, 2), (signal.SIG_DFL, -signal.SIGXFSZ)):
            with self.subTest(reaction):
                def limit():
                    signal.signal(signal.SIGXFSZ, reaction)
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
                done = subprocess.run([PROGRAM, *arguments], cwd=self.new, env=self.env,
                                      preexec_fn=limit, capture_output=True)
                self.assertEqual((done.returncode, done.stdout), (code, b""))
                self.assertEqual(len(self.rows()), 2)

    def test_a_newer_foreign_or_damaged_database_is_refused_untouched(self):
        self.add(self.night(0))
        sound = (self.new / "kernelgate.db").read_bytes()
        self.sql("PRAGMA user_version = 99")
        self.sql("CREATE TABLE other (x)", "foreign.db")
        self.write("text.db", "hello")
        (self.new / "cut.db").write_bytes(sound[:-5000])
        (self.new / "garbled.db").write_bytes(sound[:-4096] + b"\xff" * 4096)
        for name, message in [("kernelgate", "later kernelgate"), ("foreign", "not a kernelgate"),
                              ("text", "not a kernelgate"), ("cut", "damaged"),
                              ("garbled", "damaged")]:
            with self.subTest(name):
                file = self.new / f"{name}.db"
                before = file.read_bytes()
                self.assertIn(message, self.add(self.night(1), "--db", file, code=2).stderr)
                self.assertEqual(file.read_bytes(), before)

    def test_a_missing_database_is_refused(self):
        self.assertIn("no such history", self.gate("dashboard", "--db", "typo.db", code=2).stderr)

    def test_pruning_can_drop_only_the_kernels(self):
        for night in range(4):
            self.night(night)
        self.add()
        self.gate("history", "prune", date_of(3), "--kernels-only")
        self.assertEqual((len(self.rows()), len(self.rows("--view", "kernels"))), (8, 2))

    def test_pruning_drops_the_earlier_runs(self):
        for night in range(4):
            self.night(night)
        self.add()
        self.assertIn("2 runs", self.gate("history", "prune", date_of(2)).stdout)
        self.assertEqual({row["sha"] for row in self.rows()}, {commit_of(2), commit_of(3)})

    def test_a_version_is_no_date_to_prune_by(self):
        self.add(self.night(0))
        self.assertIn("expected a date", self.gate("history", "prune", "7.1.44", code=2).stderr)
        self.assertIn("--new-since 7.1.44: expected a date",
                      self.gate("history", "changes", "--new-since", "7.1.44", code=2).stderr)
        self.assertEqual(len(self.rows()), 2)

    def export_of_odd_names(self):
        self.add(self.night(0, *(self.workload(name) for name in ("=1+1", '@a,"b"\nc', "'-x"))))
        return self.gate("history", "export").stdout

    def test_exported_csv_holds_no_formula(self):
        self.assertNotRegex(self.export_of_odd_names(), r'(?m)(^|,)"?[=@+-]')

    def test_exported_csv_imports_again(self):
        text = self.export_of_odd_names()
        self.gate("history", "import", self.write("out.csv", text), "--db", "again.db")
        keys = ("workload", "metric", "value", "unit", "better", "target", "sha")
        self.assertCountEqual(*([[row[key] for key in keys] for row in self.rows("--db", file)]
                                for file in ("again.db", "kernelgate.db")))

    def test_racing_nightly_jobs_both_append(self):
        workflow = yaml.safe_load((PROJECT / "examples/workflows/nightly.yml").read_text())
        script = "".join(step["run"] for step in workflow["jobs"]["publish"]["steps"]
                         if step.get("name") in ("Read the history", "Append the run"))
        self.write("source.txt", "")
        self.commit()
        os.symlink(PROGRAM, self.bin / "kernelgate")
        jobs = []
        for night in range(3):
            clone = self.root / f"clone{night}"
            self.git("clone", f"file://{self.new}", clone)
            settings = {"RUNNER_TEMP": self.night(night).parent, "GITHUB_SHA": "x"}
            jobs.append(subprocess.Popen(["bash", "-e", "-c", script], cwd=clone, text=True,
                                         env={**self.env, **settings}, stdout=subprocess.PIPE,
                                         stderr=subprocess.STDOUT))
        for job in jobs:
            log = job.communicate()[0]
            self.assertEqual(job.returncode, 0, log)
        self.assertEqual(len(self.git("ls-tree", "-r", "kernelgate-data").splitlines()), 3)
