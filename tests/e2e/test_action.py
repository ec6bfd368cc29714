"""The action's steps, with real repositories and event files, against a server on loopback."""

import hashlib
import json
import platform
import shutil
import signal
import subprocess
import tarfile
import threading
import unittest
from xml.etree import ElementTree

import yaml

from composite import Job
from fake_github import TOKEN, GitHubCase
from harness import PROGRAM, PROJECT, is_running, wait_until


class ActionCase(GitHubCase):
    """`new` is the repository on GitHub, and `work` the runner's clone."""

    def setUp(self):
        super().setUp()
        del self.env["GITHUB_TOKEN"]
        self.work, self.artifacts = self.root / "work", self.root / "artifacts"
        self.suite("name: w, command: [cat, rate.txt]", "name: same, command: 'echo Rate: 5'",
                   top="base: {build: 'true'}")
        self.build(self.new, 100)
        self.first = self.commit()

    def open_pull_request(self, rate):
        self.git("checkout", "-B", "topic", self.first)
        self.build(self.new, rate)
        self.head = self.commit()
        self.git("checkout", "main")
        self.base_tip = self.commit("The base moves on")
        self.git("checkout", "--detach")
        self.git("merge", "--no-edit", "topic")
        self.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.github.add_pull(7, self.head, "fork/r")
        self.pull = {"pull_request": {"number": 7, "head": {"sha": self.head},
                                      "base": {"ref": "main", "sha": self.first}}}
        self.check_out("refs/pull/7/merge")

    def check_out(self, ref, depth=("--depth=1",)):
        shutil.rmtree(self.work, ignore_errors=True)
        self.git("init", self.work)
        self.git("remote", "add", "origin", f"file://{self.new}", cwd=self.work)
        self.git("fetch", *depth, "origin", ref, "main:refs/remotes/origin/main", cwd=self.work)
        self.git("checkout", "FETCH_HEAD", cwd=self.work)

    def job(self, name="pull_request", event=None, action=PROJECT, **more):
        event = self.pull if event is None else event
        environment = {**self.env, "GITHUB_EVENT_NAME": name, "GITHUB_RUN_ID": "3",
                       "GITHUB_EVENT_PATH": self.write(self.root / "event", json.dumps(event)),
                       "GITHUB_SERVER_URL": f"file://{self.root}"}
        return Job(self.work, environment, {"token": TOKEN, "event": event, "run_id": 3, **more},
                   self.artifacts, action)

    def act(self, *event, fails=False, **inputs):
        job = self.job(*event).run(binary=PROGRAM, **inputs)
        self.assertEqual(job.failed, fails, job.log)
        return job

    def compared_with(self, job):
        with open(job.outputs["report"]) as report:
            return {row["compared_with"] for row in json.load(report)["workloads"]}


class PullRequestTest(ActionCase):
    def test_a_regression_is_published_before_it_fails_the_job(self):
        self.open_pull_request(80)
        job = self.act(fails=True, status="true")
        self.assertEqual((job.outputs["verdict"], job.outputs["regressed"]), ("fail", "1"))
        self.assertEqual(self.compared_with(job), {self.base_tip})
        self.assert_has(self.github.comments[0]["body"], "-20.00%", "/o/r/actions/runs/3")
        self.assertEqual([(s["sha"], s["state"], s["context"]) for s in self.github.statuses],
                         [(self.head, "failure", "kernelgate/cpu")])
        self.assertIn("-20.00%", (job.temp / "summary").read_text())
        self.assertIn("::error title=w regressed::", job.log)
        junit = ElementTree.parse(self.artifacts / "kernelgate-gate/junit.xml")
        self.assertEqual(len(junit.findall(".//failure")), 1)

    def record_main(self):
        self.gate("run", "--out", self.root / "run")
        data = self.root / "data"
        self.git("init", data)
        self.gate("history", "add", self.root / "run", "--runs", data, "--db", self.root / "db")
        self.git("add", ".", cwd=data)
        self.git("commit", "-m", "A run", cwd=data)
        self.git("fetch", data, "HEAD:refs/heads/kernelgate-data")

    def test_undoing_a_gain_is_red_once_baselines_follow_main(self):
        (self.root / "o").mkdir()
        (self.root / "o/r").symlink_to(self.new)
        self.gate("baseline", "update")
        self.commit("Baselines at 100")
        self.build(self.new, 125)
        self.first = self.commit("A gain")
        self.open_pull_request(100)
        history = {"history-branch": "kernelgate-data"}
        self.assertIn("no branch 'kernelgate-data' yet", self.act(**history).log)
        self.git("checkout", self.first)
        self.record_main()
        self.check_out("refs/pull/7/merge", depth=())
        job = self.act(fails=True, **history)
        self.assertEqual((job.outputs["verdict"], job.outputs["regressed"]), ("fail", "1"))
        self.assertIn("holds no runs", self.act(fails=True, **{"history-branch": "main"}).log)

    def test_base_builds_outlive_a_container_jobs_home(self):
        self.open_pull_request(100)
        job = self.job()
        job.environment["HOME"] = str(job.temp / "_github_home")
        self.assertFalse(job.run(binary=PROGRAM).failed, job.log)
        self.assertTrue(list(self.root.glob("tools/kernelgate/cache/bases/*/*.built")))

    def test_a_failed_post_changes_no_verdict(self):
        self.open_pull_request(100)
        self.github.read_only = True
        self.assertIn("::warning title=kernelgate::the report was not posted", self.act().log)

    def test_an_older_run_leaves_the_comment_alone(self):
        self.open_pull_request(100)
        self.github.add_pull(7, "f" * 40)
        self.assertIn("moved on", self.act().log)
        self.assertEqual(self.github.writes(), [])

    def test_inconclusive_warns_or_fails_as_asked(self):
        self.open_pull_request(80)
        self.assertEqual(self.act(args="--rounds 0").outputs["verdict"], "inconclusive")
        self.act(args="--rounds 0", inconclusive="fail", fails=True)

    def test_only_noise_may_leave_an_inconclusive_job_green(self):
        for command, fails, state in [("echo Rate: 80", True, "error"), ("echo Rate: 100", False, "success")]:
            with self.subTest(command):
                self.suite("name: w, command: 'sh run.sh'", top="base: {build: 'true'}")
                self.write("run.sh", "echo Rate: 100")
                self.first = self.commit()
                self.write("run.sh", command)
                self.open_pull_request(100)
                job = self.act(args="--rounds 1", inconclusive="fail-unless-noise", status="true",
                               fails=fails)
                self.assertEqual((job.outputs["verdict"], self.github.statuses[-1]["state"]),
                                 ("inconclusive", state))

    def test_what_was_not_measured_is_not_noise(self):
        self.open_pull_request(100)
        self.act(args="--rounds 0", inconclusive="fail-unless-noise", fails=True)

    def test_bad_inputs_fail_with_their_cause(self):
        self.open_pull_request(100)
        for inputs, message in [({"inconclusive": "ignore"}, "it takes: warn fail"),
                                ({"args": "--only 'a"}, "unmatched quote"),
                                ({"args": "--only '$(touch x) y'"}, "$(touch x) y"),
                                ({"config": "absent.yaml"}, "no such file")]:
            with self.subTest(inputs):
                self.assertIn(message, self.act(fails=True, **inputs).log)
        self.assertEqual(self.github.writes(), [])

    def test_no_input_is_executed(self):
        self.open_pull_request(100)
        self.act(fails=True, args="--only '$(touch x) y'")
        self.assertFalse((self.work / "x").exists())
        self.assertEqual(self.github.writes(), [])

    def test_cancellation_ends_a_workload_that_ignores_it(self):
        self.suite("name: w, command: 'trap \"\" TERM; echo $$ >$HOME/pid; exec sleep 600'")
        self.first = self.commit()
        self.open_pull_request(100)
        job, pid = self.job(), self.root / "pid"
        thread = threading.Thread(target=job.run, kwargs={"binary": PROGRAM})
        thread.start()
        wait_until(lambda: pid.exists() and pid.read_text())
        job.process.send_signal(signal.SIGINT)
        thread.join()
        self.assertTrue(job.failed)
        self.assertFalse(is_running(pid.read_text()))
        self.assertTrue((self.artifacts / "kernelgate-gate/report.json").exists())


class EventTest(ActionCase):
    def test_each_event_finds_its_base_in_a_shallow_clone(self):
        self.build(self.new, 80)
        middle, tip = self.commit(), self.commit()
        for name, event, base in [
                ("push", {"before": self.first, "after": tip}, self.first),
                ("push", {"before": "0" * 40, "after": tip}, middle),
                ("push", {"before": "1" * 40, "after": tip, "forced": True}, middle),
                ("merge_group", {"merge_group": {"base_sha": self.first, "head_sha": tip}},
                 self.first),
                ("schedule", {}, middle)]:
            with self.subTest(name, event=event):
                self.check_out(tip)
                job = self.act(name, event, fails=base == self.first)
                self.assertEqual(self.compared_with(job), {base}, event)
        self.assertEqual(self.github.writes(), [])

    def test_a_checked_out_head_is_compared_with_its_merge_base(self):
        self.open_pull_request(100)
        self.check_out(self.head, depth=())
        self.assertEqual(self.compared_with(self.act()), {self.first})

    def test_a_lost_shard_is_missed(self):
        self.open_pull_request(100)
        self.act(shard="1/2")
        self.act(mode="report", inconclusive="fail", fails=True)
        self.assertIn("shard 2/2 never reported", self.github.comments[0]["body"])

    def test_shards_give_one_comment(self):
        self.open_pull_request(100)
        self.act(shard="1/2")
        self.assertEqual(self.github.comments, [])
        self.act(mode="report", inconclusive="fail", fails=True)
        self.act(shard="2/2")
        self.act(mode="report", inconclusive="fail")
        (comment,) = self.github.comments
        self.assertIn("2 within tolerance", comment["body"])


class SecondStageTest(ActionCase):
    def setUp(self):
        super().setUp()
        self.open_pull_request(80)
        self.act(comment="false", fails=True)
        self.artifact = self.artifacts / "kernelgate-gate/report.json"
        shutil.rmtree(self.work)
        self.work.mkdir()

    def second_stage(self, repository="fork/r"):
        run = {"id": 2, "head_sha": self.head, "head_branch": "topic", "pull_requests": [],
               "head_repository": {"full_name": repository}}
        return self.act("workflow_run", {"workflow_run": run}, mode="report", status="true",
                        inconclusive="fail", fails=True)

    def test_the_posted_report_is_rendered_anew(self):
        self.artifact.with_suffix(".md").write_text("planted")
        self.second_stage()
        self.assert_has(self.github.comments[0]["body"], "-20.00%", "/actions/runs/2")
        self.assertEqual([(s["sha"], s["state"], s["context"]) for s in self.github.statuses],
                         [(self.head, "failure", "kernelgate/report")])

    def test_no_report_is_no_pass(self):
        self.artifact.unlink()
        self.second_stage()
        self.assertEqual(self.github.statuses[0]["state"], "error")

    def test_what_is_forged_or_oversized_is_refused(self):
        real = json.loads(self.artifact.read_text())
        self.github.add_pull(8, "e" * 40)
        nested = []
        for _ in range(100):
            nested = [nested]
        for change, message in [({"verdict": "pass"}, "does not follow"),
                                ({"head_commit": "e" * 40}, "the commit that the run measured"),
                                ({"pull_request": 8}, "pull request 8"),
                                ({"notes": ["x" * 65 * 2**20]}, "limit of 64 MB"),
                                ({"more": nested}, "levels of nesting"),
                                ({"workloads": [{"id": "w", "status": "pass"}] * 10_001}, "10000")]:
            with self.subTest(message):
                self.artifact.write_text(json.dumps({**real, **change}))
                self.assertIn(message, self.second_stage().log)
        self.assertEqual(self.github.writes(), [])

    def test_a_run_from_another_repository_is_refused(self):
        self.assertIn("refused", self.second_stage("other/r").log)
        self.assertEqual(self.github.writes(), [])


class ObtainTest(ActionCase):
    """A copy of the action whose build takes no time."""

    def setUp(self):
        super().setUp()
        self.work.mkdir()
        self.action = self.root / "action"
        shutil.copytree(PROJECT / "scripts", self.action / "scripts")
        shutil.copy(PROJECT / "action.yml", self.action)
        self.write(self.action / "scripts/setup.sh", "#!/bin/sh\n")
        self.write(self.action / "cmake/empty.cmake", "")
        self.write(self.action / "examples/workflows/gate.yml", "")
        self.write(self.action / "src/kernelgate", "#!/bin/sh\necho built\n")
        self.write(self.action / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\n"
                   "project(kernelgate VERSION 1.2.3 LANGUAGES NONE)\n"
                   "install(PROGRAMS src/kernelgate DESTINATION bin)\n")
        self.release = self.root / "us/kernelgate/releases/download/v1.2.3"
        self.write(self.release / "source.id", subprocess.check_output(
            [self.action / "scripts/obtain.sh", "id"], text=True))
        self.archive = self.release / f"kernelgate-1.2.3-linux-{platform.machine()}.tar.gz"
        with tarfile.open(self.archive, "w:gz") as archive:
            archive.add(self.write("released", "#!/bin/sh\necho released\n"), "top/bin/kernelgate")
        checksum = hashlib.sha256(self.archive.read_bytes()).hexdigest()
        self.write(self.release / "SHA256SUMS", f"{checksum}  {self.archive.name}\n")

    def install(self, **inputs):
        job = self.job("push", {}, self.action, action_repository="us/kernelgate")
        return job.run(mode="install", **inputs)

    def installed(self, job):
        self.assertFalse(job.failed, job.log)
        folder = (job.temp / "path").read_text().strip()
        return subprocess.check_output([f"{folder}/kernelgate"], text=True).strip()

    def test_the_release_is_taken_if_it_is_of_this_source(self):
        self.assertEqual(self.installed(self.install()), "released")

    @unittest.skipUnless(shutil.which("cmake", path="/usr/bin"), "no /usr/bin/cmake")
    def test_other_source_is_built_once(self):
        self.write(self.action / "src/more", "")
        job = self.install()
        self.assertEqual((self.installed(job), job.used[-1]), ("built", "actions/cache/save"))
        job = self.install()
        self.assertEqual((self.installed(job), job.used), ("built", []))

    def test_an_installed_one_is_taken_unless_it_is_older(self):
        for version, taken in [("1.2.3", "kernelgate 1.2.3"), ("1.10.0", "kernelgate 1.10.0"),
                               ("1.2.2", "released")]:
            self.write(self.bin / "kernelgate", f"#!/bin/sh\necho kernelgate {version}")
            self.assertEqual(self.installed(self.install()), taken)

    def test_a_user_who_cannot_install_packages_is_told_which(self):
        shutil.copy(PROJECT / "scripts/setup.sh", self.action / "scripts")
        self.write(self.action / "src/more", "")
        for name, script in {"id": "echo 1001", "sudo": "exit 1", "dpkg-query": "exit 1"}.items():
            self.write(self.bin / name, f"#!/bin/sh\n{script}")
        job = self.install()
        self.assertTrue(job.failed)
        self.assert_has(job.log, "apt-get install g++", "put kernelgate 1.2.3 or later")

    def test_a_wrong_checksum_fails(self):
        self.assertIn("instead of 00", self.install(sha256="00").log)

    def test_an_altered_archive_fails(self):
        self.archive.write_bytes(self.archive.read_bytes() + b"\0")
        self.assertTrue(self.install().failed)


class ExampleWorkflowTest(ActionCase):
    def test_a_fork_fails_before_its_code_is_checked_out(self):
        for name in ("gate", "container", "shards"):
            jobs = yaml.safe_load((PROJECT / f"examples/workflows/{name}.yml").read_text())["jobs"]
            first = next(iter(jobs.values()))["steps"][0]
            for event, head, refused in [("pull_request", "fork/r", True), ("pull_request", "o/r", False),
                                         ("merge_group", "", False)]:
                job = self.job(event, {"pull_request": {"head": {"repo": {"full_name": head}}}},
                               event_name=event, repository="o/r")
                self.assertEqual(job.value(first["if"]), refused, name)
            self.assertEqual(subprocess.run(first["run"], shell=True, capture_output=True).returncode, 1)

    def test_none_needs_pull_request_target(self):
        for file in (PROJECT / "examples/workflows").iterdir():
            self.assertNotIn("pull_request_target", file.read_text())
