"""Workloads that measure a server."""

import json
import signal
import sys

from harness import HERE, Case, is_running, wait_until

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

    def test_more_requests_are_no_regression(self):
        self.serve(requests=9)
        self.assertEqual(self.check(0)["status"], "pass")

    def test_the_warm_up_does_not_count(self):
        self.serve(ready="log: '^listening'")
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
