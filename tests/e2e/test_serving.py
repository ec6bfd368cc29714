"""Servers, several GPUs, launchers, and what surrounds a job."""

import json
import signal
import subprocess
import sys

from harness import HERE, KERNELS, RATE, Case, is_running, wait_until

SCRIPT = f'"{sys.executable}", -BS, "{HERE}/server.py"'
COMPLETED = r"metrics: {completed: {regex: 'completed (\d+)'}}"


class Serving(Case):
    def setUp(self):
        super().setUp()
        self.install_profiler()

    def serve(self, more=f"{COMPLETED}, per: completed", server="",
              ready="url: 'http://127.0.0.1:{port}/health'", **settings):
        self.suite(f"name: w, gpus: 3, profiling: combined, command: [{SCRIPT}, ask, '{{port}}'], "
                   f"server: {{command: [{SCRIPT}, serve, '{{port}}'], ready: {{{ready}}}, "
                   f"{server}}}, {more}", profiler="rocprofv3", top="budget: {retries: 0}")
        self.write(self.base / "server.json", "{}")
        self.write("server.json", json.dumps(settings))

    def processes(self, role="", side=None):
        file = (side or self.new) / "processes"
        lines = file.read_text().splitlines() if file.exists() else []
        return [line.split()[1] for line in lines if line.startswith(role)]

    def tearDown(self):
        self.assertEqual([pid for pid in self.processes() if is_running(pid)], [])


class ServerTest(Serving):
    def check(self, code):
        return self.result("check", "--base-dir", self.base, code=code)

    def test_a_slower_kernel_is_named_with_its_rank(self):
        self.serve(slow=1, requests=6)
        row = self.check(1)
        self.assertEqual({k["name"]: (k["status"], k["rank"]) for k in row["kernels"]},
                         {"gemm": ("regressed", 1), "ncclDevKernel_AllReduce": ("pass", None)})
        self.assertEqual((row["window"], row["breakdown"]["wait_ns"] > 0), ("per:completed", True))
        self.assertIn("rank 1", self.output("report.md"))
        for side in (self.new, self.base):
            self.assertGreater(len(self.processes("serve", side)), 2)

    def test_more_requests_are_no_regression_and_the_warm_up_does_not_count(self):
        self.serve(requests=9, ready="log: '^listening'")
        self.assertNotIn("warm_up", json.dumps(self.check(0)))

    def test_without_a_unit_of_work_kernels_only_explain(self):
        self.serve(more="", slow=1)
        row = self.check(0)
        self.assertEqual((row["status"], row["kernels"][0]["name"]), ("pass", "gemm"))

    def test_less_work_is_an_error(self):
        self.serve(more=f"{COMPLETED}, require: [completed == 4]", requests=3)
        self.assertIn("required that completed == 4, but completed is 3", self.check(1)["reason"])

    def test_cells_share_a_server(self):
        self.serve(more="matrix: {clients: [1, 2, 3]}", server="shared: true")
        self.gate("run", "--executions", 1)
        self.assertEqual((len(self.processes("serve")), len(self.processes("ask"))), (1, 3))
        for workload in json.loads(self.output("run.json"))["workloads"]:
            kernels = workload["samples"][0]["whole"]["kernels"]
            self.assertEqual([k["calls"] for k in kernels], [3 * 4] * 2)

    def test_a_cell_that_brings_down_a_shared_server_fails_alone(self):
        client = f"{sys.executable} -BS {HERE}/server.py ask {{port}}"
        self.suite(f"name: w, matrix: {{cell: [good, bad]}}, command: '{client} && test {{cell}} = good || "
                   "(kill $(cat server.pid); sleep 600)', "
                   f"server: {{command: 'echo $$ >server.pid; exec {client.replace('ask', 'serve')}', "
                   "ready: {log: listening}, shared: true}",
                   top="budget: {retries: 0}")
        self.write("server.json", "{}")
        self.assertEqual([row["status"] for row in self.json("check", code=1)["workloads"]],
                         ["new", "error"])


class ServerFaultTest(Serving):
    def error(self):
        row = self.result("check", code=1)
        self.assertEqual(row["status"], "error")
        return row["reason"] + (row["log_tail"] or "")

    def test_a_killed_worker(self):
        self.serve(fault="kill-worker")
        self.assertIn("2 of the 3 GPUs", self.error())

    def test_a_crash(self):
        self.serve(fault="crash")
        self.assert_has(self.error(), "the server exited with status 1", "out of memory")

    def test_never_ready(self):
        self.serve(fault="never-ready", ready="log: listening, timeout: 2s")
        self.assert_has(self.error(), "the server was not ready", "loading weights")

    def test_a_timeout(self):
        self.serve(fault="hang", more="timeout: 1s")
        self.assertIn("timed out", self.error())

    def test_an_interrupt(self):
        self.serve(fault="hang")
        process = self.start("check")
        wait_until(lambda: self.processes("ask"))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 3)


class GpusTest(Case):
    def setUp(self):
        super().setUp()
        for node in (1, 2, 3):
            self.add_gpu(node)
        for side in (self.new, self.base):
            self.build(side)
        self.command = (f"command: 'echo {{name}} $ROCR_VISIBLE_DEVICES >>{self.root}/seen; "
                        "cat rate.txt'")

    def seen(self):
        return set((self.root / "seen").read_text().splitlines())

    def test_a_claim(self):
        self.env["ROCR_VISIBLE_DEVICES"] = "2,0,1"
        self.suite(f"name: w, matrix: {{name: [2, 4]}}, gpus: '{{name}}', {self.command}")
        two, four = self.json("check", "--base-dir", self.base, code=3)["workloads"]
        self.assertEqual((two["status"], self.seen()), ("pass", {"2 2,0"}))
        self.assertIn("needs 4 GPUs, and this runner shows 3", four["reason"])

    def test_side_by_side_each_pair_stays_on_one_gpu(self):
        self.suite(f"name: w, matrix: {{name: [a, b, c]}}, {self.command}",
                   f"name: x, matrix: {{name: [all]}}, gpus: 3, {self.command}", top="parallel: 2")
        self.build(self.new, 50)
        report = self.json("check", "--base-dir", self.base, code=1)
        self.assertEqual([row["status"] for row in report["workloads"]], ["regressed"] * 4)
        self.assertEqual(self.seen(), {"a 0", "b 1", "c 0", "all 0,1,2"})
        self.assertEqual(len(json.loads(self.output("run.json"))["workloads"]), 4)


# Like dockerd, it runs what it is handed with an environment of its own, out of the caller's reach.
DAEMON = """
import json, socket, subprocess, sys, threading
def run(connection):
    message, outputs, *_ = socket.recv_fds(connection, 1 << 20, 2)
    status = subprocess.call(json.loads(message), stdout=outputs[0], stderr=outputs[1], cwd="/",
                             start_new_session=True)
    connection.send(str(status).encode())
listener = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
print(flush=True)
while True:
    threading.Thread(target=run, args=[listener.accept()[0]]).start()
"""
CLIENT = """
import json, socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
socket.send_fds(connection, [json.dumps(sys.argv[2:]).encode()], [1, 2])
sys.exit(int(connection.recv(8)))
"""


class ContainerTest(Case):
    def setUp(self):
        super().setUp()
        self.install_profiler(folder=self.root / "inside")
        (self.root / "mount").symlink_to(self.new)
        daemon = subprocess.Popen(
            [sys.executable, "-c", DAEMON, self.root / "socket"], stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, env={"PATH": f"{self.root}/inside:/usr/bin:/bin"})
        self.addCleanup(daemon.communicate)
        self.addCleanup(daemon.kill)
        daemon.stdout.readline()
        self.write(self.bin / "enter", f"#!{sys.executable} -S{CLIENT}")
        self.launcher = (f"launcher: {{command: [enter, {self.root}/socket], "
                         f"paths: [{{here: '{{root}}', there: {self.root}/mount}}]}}")
        self.build(self.new)

    def test_the_profiler_environment_and_paths_are_those_of_the_far_side(self):
        self.suite(f"name: w, {self.launcher}, env: {{MODEL: '{{root}}/it''s $x'}}, "
                   "command: [cat, rate.txt]", profiler="rocprofv3")
        self.gate("run", "--executions", 1)
        self.assertIn(KERNELS[0][0], self.output("run.json"))
        call = json.loads((self.new / "profiler.log").read_text())
        self.assertEqual(call["environment"]["MODEL"], f"{self.root}/mount/it's $x")
        folder = call["arguments"][call["arguments"].index("-d") + 1]
        self.assertTrue(folder.startswith(f"{self.root}/mount/"), folder)

    def test_a_timeout_or_a_signal_stops_the_far_process(self):
        pid = self.new / "pid"
        for timeout in ("2s", "10m"):
            self.suite(f"name: w, {self.launcher}, timeout: {timeout}, "
                       "command: 'echo $$ >p; mv p pid; exec sleep 600'", top="budget: {retries: 0}")
            process = self.start("check")
            wait_until(pid.exists)
            if timeout == "10m":
                process.terminate()
            self.assertEqual(process.wait(60), 1 if timeout == "2s" else 3)
            self.assertFalse(is_running(pid.read_text()))
            pid.unlink()


class SurroundingsTest(Case):
    def job(self, setup="true", command="cat rate.txt"):
        self.build(self.new)
        self.write("kernelgate.yaml", f"""
            version: 1
            setup: echo setup >>order; {setup}
            teardown: echo teardown >>order
            workloads:
              - {{name: w, profiler: none, {RATE}, command: 'echo run >>order; {command}'}}""")

    def order(self):
        return (self.new / "order").read_text().split() if (self.new / "order").exists() else []

    def test_they_surround_the_job(self):
        self.job()
        self.gate("run", "--executions", 1)
        self.assertEqual(self.order(), ["setup", "run", "teardown"])

    def test_a_failed_setup_is_the_runners_fault(self):
        self.job(setup="echo no such image; false")
        self.assertIn("no such image", self.result("check", code=3)["reason"])
        self.assertEqual(self.order(), ["setup", "teardown"])

    def test_teardown_follows_a_signal(self):
        self.job(command="sleep 600")
        process = self.start("check")
        wait_until(lambda: "run" in self.order())
        process.terminate()
        process.wait(60)
        self.assertEqual(self.order(), ["setup", "run", "teardown"])
