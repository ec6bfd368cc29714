"""The base is shown to be another build, or is made one."""

import json
import os
import shutil
import subprocess
import threading

from harness import Case


def script(rate):
    return f"#!/bin/sh\necho Rate: {rate}\n"


class SidesCase(Case):
    """The base's `bin/bench` has a rate of 100, and the change's a rate of 50."""

    def setUp(self):
        super().setUp()
        self.write("bin/bench", script(50))
        self.write(self.base / "bin/bench", script(100))

    def check(self, workload, code, base=None):
        self.suite(f"name: w, {workload}", top="budget: {retries: 0}")
        return self.json("check", "--base-dir", base or self.base, code=code)

    def assert_caught(self, report, file):
        self.assertEqual(report["workloads"][0]["status"], "inconclusive")
        self.assert_has(report["workloads"][0]["reason"], "the base ran the new code", f"`{file}`")


class RedirectTest(SidesCase):
    def test_every_spelling_of_a_path_leads_to_the_bases_own(self):
        (self.root / "link").symlink_to(self.new)
        self.write(self.bin / "tool", '#!/bin/sh\nexec "${1#*=}"')
        for workload in [f"command: [sh, {self.new}/bin/bench]",
                         f"command: [tool, --program={self.new}/bin/bench]",
                         f"command: [{self.root}/link/bin/../bin/bench]",
                         f"command: 'cd {self.new} && bin/bench'",
                         f"command: '$DIR/bench', env: {{DIR: {self.new}/bin/}}",
                         f"command: [bench], env: {{PATH: '/usr/bin:{self.new}/bin'}}",
                         f"launcher: [env], command: '$B', env: {{B: {self.new}/bin/bench}}"]:
            with self.subTest(workload):
                self.assertIn("pointed at the base's own", str(self.check(workload, 1)["notes"]))

    def test_an_exported_search_path_leads_to_the_bases_own(self):
        self.env["LD_LIBRARY_PATH"] = f"/usr/lib:{self.new}/bin"
        self.check("command: 'sh ${LD_LIBRARY_PATH#*:}/bench'", 1)

    def test_a_checkout_may_have_a_space_in_its_name(self):
        self.new = self.new.rename(self.root / "my work")
        self.check(f"command: [sh, '{self.new}/bin/bench']", 1, self.base.rename(self.root / "a b"))

    def test_a_base_inside_the_checkout_is_not_the_change(self):
        self.check(f"command: [{self.new}/bin/bench]", 1, self.base.rename(self.new / "old"))

    def test_a_change_inside_the_base_is_not_the_base(self):
        self.new = self.new.rename(self.base / "topic")
        self.check(f"command: [{self.new}/bin/bench]", 1)

    def test_a_path_above_the_suites_folder_is_redirected(self):
        self.write("bin/bench", script(100))
        self.write("perf/kernelgate.yaml", f"""
            version: 1
            workloads: [{{name: w, profiler: none, command: [{self.new}/bin/bench],
                          rate: {{regex: 'Rate: (.+)'}}}}]""")
        self.commit()
        self.write("bin/bench", script(50))
        self.gate("check", "--base-ref", "main", cwd=self.new / "perf", code=1)

    def test_a_folder_of_models_stays_shared(self):
        for side in (self.new, self.base):
            self.write(side / "models/README", "Models go here.")
            self.write(side / "run", "#!/bin/sh\ncat $1/m >/dev/null && $2")
        self.write("models/m", "weights")
        self.check(f"command: [./run, {self.new}/models, {self.new}/bin/bench]", 1)

    def test_a_folder_to_which_the_change_adds_a_tracked_file_is_the_bases_own(self):
        self.write("run", "#!/bin/sh\ncat $1/tuned 2>/dev/null || cat $1/default")
        self.write("tune/default", "Rate: 100")
        self.suite(f"name: w, command: [./run, {self.new}/tune]")
        self.commit()
        self.write("tune/tuned", "Rate: 50")
        self.commit()
        self.gate("check", "--base-ref", "HEAD~1", code=1)
        self.write("tune/model", "untracked, so the folder stays shared")
        self.assert_caught(self.json("check", "--base-ref", "HEAD~1", code=3), "tune/tuned")

    def test_a_model_that_lfs_did_not_fetch_for_the_base_stays_shared(self):
        for side in (self.new, self.base):
            self.write(side / "run", "#!/bin/sh\ngrep -q weights $1 && bin/bench")
        self.write("model", "weights")
        self.write(self.base / "model", "version https://git-lfs.github.com/spec/v1\n")
        self.check(f"command: [./run, {self.new}/model]", 1)

    def test_the_whole_checkout_stays_shared_if_it_only_leads_to_data(self):
        for side in (self.new, self.base):
            self.write(side / "run", "#!/bin/sh\ncat $1/models/m >/dev/null && bin/bench")
        self.write("models/m", "weights")
        self.assertEqual(self.check(f"command: [./run, {self.new}]", 1)["notes"], [])


class BorrowingTest(SidesCase):
    def hide(self, line, argument="unused"):
        """A workload whose path to the change is written where nothing can redirect it."""
        for side in (self.new, self.base):
            self.write(side / "run", f"#!/bin/sh\n{line}\n")
        return f"command: [./run, {argument}]"

    def test_a_path_in_a_script_is_caught(self):
        for line in (f"{self.new}/bin/bench", "cd ../new; sh bin/bench"):
            with self.subTest(line):
                self.assert_caught(self.check(self.hide(line), 3), "bin/bench")

    def test_a_link_to_the_changes_build_is_caught(self):
        shutil.rmtree(self.base / "bin")
        (self.base / "bin").symlink_to(self.new / "bin")
        self.assert_caught(self.check(self.hide("$1", "bin/bench"), 3), "bin/bench")

    def test_a_build_folder_on_another_disk_is_watched(self):
        (self.new / "bin").symlink_to((self.new / "bin").rename(self.root / "disk"))
        self.assert_caught(self.check(self.hide(f"{self.root}/disk/bench"), 3), "bin/bench")

    def test_a_library_that_rpath_finds_is_caught(self):
        def cc(source, *arguments):
            subprocess.run(["g++", "-xc", "-", "-xnone", *map(str, arguments)], input=source, text=True,
                           check=True, env=self.env)
        for side, rate in ((self.new, 50), (self.base, 100)):
            cc(f"int rate(void) {{ return {rate}; }}", "-shared", "-fPIC", "-o", side / "bin/librate.so")
        cc('int rate(void), printf(const char*, ...); int main(void) { printf("Rate: %d\\n", rate()); }',
           f"-L{self.new}/bin", "-lrate", f"-Wl,-rpath,{self.new}/bin", "-o", self.new / "main")
        shutil.copy(self.new / "main", self.base)
        self.assert_caught(self.check("command: [./main]", 3), "bin/librate.so")

    def test_a_program_that_cmake_installed_is_caught(self):
        installed = self.write(self.bin / "bench", script(50))
        self.write("build/install_manifest.txt", str(installed))
        self.assert_caught(self.check("command: [bench]", 3), installed)

    def test_what_prepare_borrows_taints_the_workload(self):
        self.hide(f"{self.new}/bin/bench >$1")
        report = self.check("prepare: [./run, '{scratch}/r'], command: [cat, '{scratch}/r']", 3)
        self.assert_caught(report, "bin/bench")

    def test_a_borrowed_crash_is_no_known_failure(self):
        self.write("bin/bench", "#!/bin/sh\nexit 1")
        self.assert_caught(self.check(self.hide(f"{self.new}/bin/bench"), 3), "bin/bench")

    def test_a_program_that_only_the_change_has_is_caught(self):
        (self.base / "bin/bench").unlink()
        self.assert_caught(self.check(f"command: [{self.new}/bin/bench]", 3), "bin/bench")

    def test_a_build_that_only_the_change_has_is_caught(self):
        self.write(".gitignore", "bin")
        self.commit()
        (self.base / "bin/bench").unlink()
        self.assert_caught(self.check(self.hide("$1", f"{self.new}/bin/bench"), 3),
                           "bin/bench")

    def test_a_build_that_the_base_lacks_is_a_dependency_only_if_no_edit_can_be_in_it(self):
        self.write(".gitignore", "own\nplugin")
        self.write("run", "#!/bin/sh\n./own && $1")
        sources = ["kernel.c", "third_party/blas.c", "README"]
        for file in sources:
            self.write(file, "")
        self.suite("name: w, command: [./run, '{plugin}']",
                   top="vars: {plugin: none}\nbase: {build: cp /bin/true own}")
        self.commit()
        shutil.copy("/bin/true", self.new / "own")
        for folder, edited, code in [("lib", 0, 3), ("lib", 2, 0), ("third_party", 0, 0),
                                     ("third_party", 1, 3)]:
            with self.subTest(folder=folder, edited=sources[edited]):
                self.git("checkout", ".")
                self.write(sources[edited], "edited")
                plugin = self.write(f"{folder}/plugin", script(50))
                self.gate("check", "--set", f"plugin={plugin}", code=code)

    def test_a_path_behind_a_launcher_is_caught(self):
        (self.root / "mount").symlink_to(self.new)
        self.write(self.bin / "enter", f'#!/bin/sh\nexport APP={self.root}/mount; exec "$@"')
        self.assert_caught(self.check("launcher: [enter], command: '$APP/bin/bench'", 3), "bin/bench")

    def test_a_driver_that_the_change_adds_may_run_both_builds(self):
        self.write("driver", "#!/bin/sh\n$1/bin/bench")
        self.check(f"command: [{self.new}/driver, '{{root}}']", 1)

    def test_a_script_that_is_the_same_on_both_sides_is_harmless(self):
        for side in (self.new, self.base):
            self.write(side / "helper", "#!/bin/sh\nbin/bench")
        self.check(self.hide(f"{self.new}/helper"), 1)

    def test_a_file_that_someone_else_opens_once_is_not_borrowed(self):
        os.mkfifo(pipe := self.root / "pipe")

        def editor():
            with open(pipe, "w"):
                (self.new / "bin/bench").read_text()
                pipe.unlink()
        threading.Thread(target=editor, daemon=True).start()
        self.check(f"command: '[ {{side}} = base -a -e {pipe} ] && cat {pipe}; bin/bench'", 1)

    def test_jobs_in_one_checkout_do_not_frame_each_other(self):
        self.suite("name: w, command: 'sleep 0.05; bin/bench'")
        jobs = [self.start("check", "--base-dir", self.base, "--out", f"out{n}") for n in range(3)]
        self.assertEqual([job.wait(120) for job in jobs], [1, 1, 1])

    def test_a_workload_that_agrees_with_its_baseline_needs_no_base(self):
        self.suite(f"name: w, {self.hide(f'{self.new}/bin/bench')}", top="base: {when: always}")
        self.gate("baseline", "update")
        self.gate("check", "--base-dir", self.base)


class SameBuildTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(top="base: {when: always}")
        self.build(self.new)
        self.gate("baseline", "update")
        self.commit()

    def slow_down(self):
        self.build(self.new, 50)
        self.commit()

    def assert_same(self, *base):
        self.assertIn("the same code", self.result("check", *base, code=3)["reason"])

    def test_a_clean_commit_does_not_acquit_itself(self):
        self.slow_down()
        self.assert_same("--base-ref", "main")

    def test_a_clean_commit_passes_by_its_baseline(self):
        self.assertEqual(self.result("check", "--base-ref", "main")["witness"], "none")

    def test_edits_make_another_build(self):
        self.build(self.new, 50)
        self.assertEqual(self.result("check", "--base-ref", "main", code=1)["witness"], "base")

    def test_a_link_to_this_folder_is_this_folder(self):
        self.build(self.new, 50)
        (self.root / "link").symlink_to(self.new)
        self.assert_same("--base-dir", self.root / "link")

    def test_a_clone_of_this_commit_is_this_commit_until_it_is_edited(self):
        self.slow_down()
        self.git("clone", ".", self.base)
        self.assert_same("--base-dir", self.base)
        self.build(self.base, 100)
        self.gate("check", "--base-dir", self.base, code=1)

    def test_identity_tells_two_builds_in_one_folder_apart(self):
        self.suite("name: w, command: 'echo Rate: ${SPEED-50}'",
                   top="base: {env: {SPEED: '100'}, identity: 'echo $SPEED'}")
        self.gate("check", "--base-dir", ".", code=1)

    def test_a_base_build_that_overwrites_the_change_is_noticed(self):
        program = self.write(self.bin / "bench", script(50))
        self.suite("name: w, command: [bench]", top=f"base: {{build: 'sed -i s/50/100/ {program}'}}")
        self.assertIn("replaced while base.build ran", self.result("check", code=3)["reason"])


class RightBaseTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(top="base: {build: 'true'}")
        self.build(self.new)
        self.first = self.commit()

    def test_a_local_branch_gives_way_to_its_upstream(self):
        self.git("clone", ".", self.base)
        self.build(self.new, 50)
        tip = self.commit()
        self.new = self.base
        self.git("fetch")
        self.git("switch", "-c", "topic", "origin/main")
        self.commit()
        report = self.json("check", "--base-ref", "main")
        self.assertEqual(report["workloads"][0]["compared_with"], tip)
        self.assertIn("`main` is behind `origin/main`", report["notes"][0])

    def test_an_events_base_that_cannot_be_fetched_is_not_replaced(self):
        self.gate("baseline", "update")
        self.build(self.new, 50)
        self.commit()
        self.commit()
        for name, event in [("push", {"before": "1" * 40}),
                            ("merge_group", {"merge_group": {"base_sha": "1" * 40}}),
                            ("pull_request", {"pull_request": {"number": 1, "base": {"ref": "gone"}}})]:
            with self.subTest(name):
                self.env.update(GITHUB_EVENT_NAME=name,
                                GITHUB_EVENT_PATH=str(self.write(self.root / "event", json.dumps(event))))
                self.assertIn("fetch", self.result("check", code=3)["reason"])

    def test_an_event_that_names_no_base_takes_the_start_of_the_branch(self):
        self.git("switch", "-c", "topic")
        self.build(self.new, 50)
        self.commit()
        self.commit()
        self.git("branch", "-m", "main", "trunk")
        event = {"before": "0" * 40, "repository": {"default_branch": "trunk"}}
        self.env.update(GITHUB_REF="refs/heads/topic",
                        GITHUB_EVENT_PATH=str(self.write(self.root / "event", json.dumps(event))))
        for name in ("push", "workflow_dispatch", "schedule"):
            with self.subTest(name):
                self.env["GITHUB_EVENT_NAME"] = name
                self.assertEqual(self.result("check", code=1)["compared_with"], self.first)
        self.git("branch", "-m", "trunk", "stable")
        self.assertIn("fetch-depth", self.result("check", code=3)["reason"])
        self.suite(top="base: {ref: stable}")
        self.assertEqual(self.result("check", code=1)["compared_with"], self.first)

    def test_a_failed_build_leaves_only_a_baseline_of_the_bases_code_to_convict(self):
        self.suite(top="base: {build: 'echo no such host; exit 6'}")
        self.commit()
        self.gate("baseline", "update")
        self.commit()
        self.build(self.new, 50)
        self.assertNotIn("base.build", str(self.result("check", code=1)["notes"]))
        self.commit()
        self.commit()
        self.assertIn("no such host", self.result("check", code=3)["reason"])

    def test_a_checkout_of_another_user_works(self):
        self.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
        self.build(self.new, 50)
        self.assertEqual(self.result("check", code=1)["compared_with"], self.first)

    def test_gits_refusal_is_passed_on(self):
        self.write(".git/config", "[broken")
        self.assertIn("bad config line", self.gate("check", "--base-ref", "main", code=2).stderr)
        self.assertIn("bad config line", self.gate("run", "--executions", 1).stderr)

    def test_a_cached_build_is_keyed_by_what_it_was_given(self):
        self.write("make.sh", "echo $LEVEL")
        self.suite(top="""
            targets: {a: {env: {X: a}}, b: {env: {X: b}}}
            base: {build: 'sh make.sh $NAMED', env: {Y: '${REFERRED}'}}""")
        self.commit()
        self.commit()

        def builds(target="a", **variables):
            self.env.update(variables)
            return "building" in self.gate("check", "--target", target).stderr
        self.assertTrue(builds())
        self.assertFalse(builds(GITHUB_RUN_ID="2", JOB_INDEX="1", TMUX_PANE="%3", INVOCATION_ID="a"))
        self.assertTrue(builds("b"))
        for name in ("NAMED", "REFERRED", "LEVEL", "READ_BY_A_GENERATOR"):
            with self.subTest(name):
                self.assertTrue(builds(**{name: "1"}))

    def test_the_report_counts_the_commits_since_the_baselines(self):
        self.gate("baseline", "update")
        self.assertEqual(self.json("check", "--base-ref", "main")["baselines_behind"], 0)
        self.commit()
        self.commit()
        report = self.json("check", "--base-ref", "main")
        self.assertEqual((report["baselines_behind"], report["notes"]),
                         (2, ["The baselines are 2 commits behind the base."]))

    def test_the_baselines_of_a_lost_commit_are_as_old_as_their_files(self):
        self.gate("baseline", "update")
        file = self.new / "baselines/cpu/w.yaml"
        file.write_text(file.read_text().replace(self.first, "a" * 40))
        self.commit()
        self.commit()
        self.assertIn("at least 1 commit behind", self.json("check", "--base-ref", "main")["notes"][0])
