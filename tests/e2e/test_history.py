"""Storing runs, and finding what changed."""

import gzip
import json
import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import yaml

from harness import PROGRAM, PROJECT, REAL_HISTORIES, needs_real_histories, wait_until
from runs import HistoryCase, commit_of, date_of


class StoreTest(HistoryCase):
    def sql(self, statement, file="kernelgate.db"):
        with closing(sqlite3.connect(self.new / file)) as database, database:
            return database.execute(statement).fetchall()

    def test_it_is_rebuilt_from_its_files_and_adding_twice_changes_nothing(self):
        for night in range(3):
            self.night(night)
        self.add("nights", "--runs", "data")
        before = (self.new / "kernelgate.db").read_bytes()
        for source in ("nights", "data"):
            self.assertIn("added 0 runs", self.add(source).stdout)
        self.assertEqual((self.new / "kernelgate.db").read_bytes(), before)
        self.add("data", "--db", "rebuilt.db")
        for view, count in (("measurements", 6), ("kernels", 6), ("results", 3)):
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
            file = self.new / f"{name}.db"
            before = file.read_bytes()
            self.assertIn(message, self.add(self.night(1), "--db", file, code=2).stderr)
            self.assertEqual(file.read_bytes(), before)
        self.assertIn("no such history", self.gate("dashboard", "--db", "typo.db", code=2).stderr)

    def test_pruning(self):
        for night in range(4):
            self.night(night)
        self.add()
        self.gate("history", "prune", date_of(3), "--kernels-only")
        self.assertEqual((len(self.rows()), len(self.rows("--view", "kernels"))), (8, 2))
        self.assertIn("2 runs", self.gate("history", "prune", date_of(2)).stdout)
        self.assertEqual({row["sha"] for row in self.rows()}, {commit_of(2), commit_of(3)})

    def test_exported_csv_holds_no_formula_and_imports_again(self):
        self.add(self.night(0, *(self.workload(name) for name in ("=1+1", '@a,"b"\nc', "'-x"))))
        text = self.gate("history", "export").stdout
        self.assertNotRegex(text, r'(?m)(^|,)"?[=@+-]')
        self.gate("history", "import", self.write("out.csv", text), "--db", "again.db")
        keys = ("workload", "metric", "value", "unit", "better", "target", "sha")
        self.assertCountEqual(*([[row[key] for key in keys] for row in self.rows("--db", file)]
                                for file in ("again.db", "kernelgate.db")))

    def test_racing_nightly_jobs_both_append(self):
        workflow = yaml.safe_load((PROJECT / "examples/workflows/nightly.yml").read_text())
        (script,) = [step["run"] for step in workflow["jobs"]["publish"]["steps"]
                     if step.get("name") == "Append the run"]
        self.write("source.txt", "")
        self.commit()
        os.symlink(PROGRAM, self.bin / "kernelgate")
        jobs = []
        for night in range(3):
            clone = self.root / f"clone{night}"
            self.git("clone", "--depth=1", f"file://{self.new}", clone)
            settings = {"RUNNER_TEMP": self.night(night).parent, "GITHUB_SHA": "x"}
            jobs.append(subprocess.Popen(["bash", "-e", "-c", script], cwd=clone, text=True,
                                         env={**self.env, **settings}, stdout=subprocess.PIPE,
                                         stderr=subprocess.STDOUT))
        for job in jobs:
            log = job.communicate()[0]
            self.assertEqual(job.returncode, 0, log)
        self.assertEqual(len(self.git("ls-tree", "-r", "kernelgate-data").splitlines()), 3)


class ImportTest(HistoryCase):
    def imported(self, text, *arguments):
        (self.new / "kernelgate.db").unlink(missing_ok=True)
        (self.new / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        self.gate("history", "import", "file", *arguments)
        return [(row["date"], row["workload"], row["value"], row["better"]) for row in self.rows()]

    def test_csv_as_people_save_it(self):
        clean = "date,commit,workload,value,unit\n2026-02-13,a,w,1234.5,ms\n2026-03-01,b,w,1.25,ms\n"
        expected = [("2026-02-13T00:00:00Z", "w", 1234.5, "lower"),
                    ("2026-03-01T00:00:00Z", "w", 1.25, "lower")]
        for text in [
                clean, gzip.compress(clean.encode()), clean.encode("utf-16"),
                "\ufeffNightly results\r\n\r\n" + clean.replace("\n", "\r\n").strip(),
                "Value;Unit;Workload;Commit;Date\n1.234,5;ms;w;a;13.02.2026\n1,250;ms;w;b;1.3.26\n",
                clean.replace("1234.5", '"1,234.5"').replace("2026-02-13", "2/13/2026")
                .replace("2026-03-01", "03/01/2026 12:00 AM")]:
            self.assertEqual(self.imported(text), expected, text)

    def test_what_is_ambiguous_or_wrong_is_named(self):
        for row, message, remedy in [
                ("01/02/2026,a,w,1", "2: '01/02/2026' is ambiguous", ["--date-order", "dmy"]),
                ('2026-02-01,a,w,"1,000"', "2: '1,000' is ambiguous", ["--decimal", "comma"]),
                ("2026-02-30,a,w,1", "2: date is", None), ("2026-02-01,a,w,x", "2: value is", None),
                ("2026-02-01,a,w,1,5", "2: the row does not have", None)]:
            text = f"date,commit,workload,value\n{row}\n"
            done = self.gate("history", "import", self.write("bad.csv", text), code=2)
            self.assertIn("bad.csv:" + message, done.stderr)
            if remedy:
                self.assertEqual(self.imported(text, *remedy),
                                 [("2026-02-01T00:00:00Z", "w", 1, "higher")])

    def test_directions_come_from_the_unit_the_tool_or_the_user(self):
        benches = [{"name": "a", "value": "2", "unit": "tok/s"},
                   {"name": "b", "value": 3, "unit": "errors"}]
        run = {"commit": {"id": "c"}, "date": 1767225600000, "tool": "customSmallerIsBetter",
               "benches": benches}
        text = "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Suite": [run]}})
        self.assertEqual(self.imported(text), [(date_of(0), "a", 2, "higher"),
                                               (date_of(0), "b", 3, "lower")])
        self.assertIn("added 0", self.gate("history", "import", "file", "--better", "b=higher").stdout)
        self.assertEqual([row["better"] for row in self.rows()], ["higher"] * 2)
        self.write("file", text[:-9])
        self.assertIn("cut off", self.gate("history", "import", "file", code=2).stderr)


@needs_real_histories
class RealImportTest(HistoryCase):
    def test_every_value_arrives(self):
        for name, count in (("cuda_jl.csv.gz", 18_592), ("amdgpu_jl_data.js.gz", 4_081),
                            ("atom_mi355x.csv.gz", 53_973)):
            self.gate("history", "import", REAL_HISTORIES / name, "--db", name + ".db")
            with closing(sqlite3.connect(self.new / (name + ".db"))) as database:
                self.assertEqual(database.execute("SELECT count(*) FROM measurements").fetchone(),
                                 (count,))


class ChangesTest(HistoryCase):
    def test_a_step_has_its_commit_size_kernel_and_environment(self):
        for night in range(45):
            self.night(night, self.workload(add=400 if night < 15 else 450, gemm=900 if night == 7
                                            else 600 if night < 30 else 500),
                       rocm="7.0" if night < 30 else "7.1", runner=f"ephemeral-{night}")
        self.add()
        gain, loss = self.changes()
        self.assertEqual((loss["commit"], loss["range"], loss["environment"]),
                         (commit_of(15), [commit_of(14), commit_of(15)], []))
        self.assertAlmostEqual(loss["change"], 1000 / 1050 - 1, delta=0.004)
        self.assertEqual([loss["kernels"][0]["name"], gain["kernels"][0]["name"]], ["add", "gemm"])
        self.assertEqual(gain["environment"], ["ROCm 7.0 → ROCm 7.1"])
        self.assertRegex(self.gate("history", "changes").stdout, r"↳ add .* slower calls")

    def test_a_new_slowdown_fails_the_job_once(self):
        for night in range(20):
            self.night(night)
        self.add()
        codes = []
        for night in range(20, 27):
            self.add(self.night(night, self.workload(add=500)))
            codes.append(self.start("history", "changes", "--fail-on-new").wait())
        self.assertEqual(codes, [0, 0, 1, 0, 0, 0, 0])
        self.changes("--fail-on-new", "--new-since", date_of(20), code=1)

    def test_drift_is_measured_from_a_pinned_release(self):
        for night in range(60):
            self.night(night, self.workload(gemm=600 + 1.5 * night))
        self.add()
        self.assertEqual(self.changes(), [])
        (drift,) = self.changes("--pin", commit_of(10)[:7])
        self.assertEqual((drift["kind"], drift["kernels"][0]["name"]), ("drift", "gemm"))
        self.assertAlmostEqual(drift["change"], 1012 / 1085.5 - 1, delta=0.005)
        self.assertEqual(self.changes("--pin", date_of(50)[:10]), [])
        self.gate("history", "changes", "--pin", "v9", code=2)

    def import_nights(self, readings):
        self.gate("history", "import", self.write("old.csv", "date,commit,workload,value,unit\n" + "".join(
            f"{date_of(night)},c{night},w,{reading}\n" for night, reading in enumerate(readings))))

    def test_a_series_runs_through_another_unit_of_time(self):
        self.import_nights(["900,us"] * 10 + ["1.8,ms"] * 10)
        (step,) = self.changes()
        self.assertEqual((step["commit"], step["before"], step["after"]), ("c10", 0.9, 1.8))

    def test_an_imported_zero_is_a_failure(self):
        self.import_nights(["5,tok/s"] * 10 + ["0,tok/s"])
        self.assertEqual(self.changes("--fail-on-new", code=1), [])
        self.gate("dashboard", "--out", "site")
        self.assertIn("1 failing", (self.new / "site/badge.svg").read_text())

    def test_a_tiny_step_is_listed_and_fails_no_job(self):
        self.import_nights(["1000,tok/s"] * 20 + ["998,tok/s"] * 10)
        (step,) = self.changes("--fail-on-new", "--new-since", date_of(15))
        self.assertTrue(step["is_new"])

    def test_a_series_runs_through_a_rename_and_leaves_pull_requests_out(self):
        for night in range(30):
            self.night(night, self.workload("old") if night < 12 else
                       self.workload("new", add=900 if night > 22 else 500, renamed_from=["old"]),
                       pull_request=night > 22)
        self.add()
        self.assertEqual([(c["workload"], c["commit"]) for c in self.changes()],
                         [("new", commit_of(12))])


class BaselineFromHistoryTest(HistoryCase):
    def setUp(self):
        super().setUp()
        self.suite()
        self.write(".gitignore", "rate.txt\ngpu.json\n*.db\n")

    def measure(self, rate, **environment):
        commit = self.commit()
        self.build(self.new, rate)
        before = dict(self.env)
        self.env.update(environment)
        self.gate("run")
        self.env = before
        self.add("kernelgate-out")
        return commit

    def check(self, rate, code=0):
        self.build(self.new, rate)
        self.report = self.json("check", "--db", "kernelgate.db", code=code)
        return self.report["workloads"][0]

    def test_the_nearest_sound_ancestor_is_the_baseline(self):
        self.measure(200)
        good = self.measure(100)
        self.measure(50, GITHUB_EVENT_NAME="pull_request")
        self.git("checkout", "-b", "elsewhere")
        self.measure(60)
        self.git("checkout", "main")
        self.commit()
        row = self.check(90, code=1)
        self.assertEqual((row["compared_with"], row["metrics"][0]["base"]), (good, 100))
        self.assertIn("2 commits before the base", self.report["notes"][0])

    def test_a_disturbed_run_is_no_baseline(self):
        self.suite(top="budget: {gpu_wait: 0s}")
        gpu = self.add_gpu()
        good = self.measure(100)
        self.write(gpu / "gpu_busy_percent", "90")
        self.measure(50)
        self.write(gpu / "gpu_busy_percent", "0")
        self.assertEqual(self.check(100)["compared_with"], good)

    def test_a_crash_in_the_history_is_known_and_its_mending_is_still_compared(self):
        self.measure(100)
        self.commit()
        self.build(self.new, "none")
        self.start("run").wait()
        self.add("kernelgate-out")
        self.assertEqual(self.check("none", code=3)["flags"], ["known-failure"])
        self.assertEqual(self.check(80, code=1)["status"], "regressed")

    def test_a_slow_last_night_hides_nothing_from_the_base(self):
        for rate in (100, 101, 100, 99, 100, 80):
            self.measure(rate)
        self.build(self.base, 100)
        self.build(self.new, 80)
        self.assertIn("no later one bears it out",
                      self.gate("check", "--db", "kernelgate.db", "--base-dir", self.base, code=1).stdout)

    def test_day_to_day_noise_keeps_a_bad_day_from_being_red(self):
        for rate in (100, 105, 97, 103, 95, 101):
            self.measure(rate)
        self.assertEqual(self.check(96, code=3)["status"], "inconclusive")
        self.check(70, code=1)

    def test_a_history_without_the_commit_is_no_pass(self):
        self.add(self.night(0))
        self.commit()
        self.assertEqual(self.check(100, code=3)["status"], "new")
        self.assertIn("no undisturbed run", self.report["notes"][0])

    def test_a_baseline_that_the_change_brings_is_accepted(self):
        self.measure(100)
        self.git("checkout", "-b", "topic")
        self.build(self.new, 80)
        self.gate("baseline", "update")
        self.commit()
        self.env.update(GITHUB_REF="refs/pull/1/head", GITHUB_BASE_REF="main")
        self.assertEqual(self.check(80)["flags"], ["accepted"])
