"""Workloads behind a launcher, such as a container's client."""

import json
import subprocess
import sys

from harness import KERNELS, Case, has_ended, is_running, wait_until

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


# A server that notes whether its worker was still there when it came to stop it.
PARENT = """#!/bin/sh
sleep 600 &
trap 'sleep 0.3; ! grep -qs "^State:.S" /proc/$!/status || touch in-order; kill $!; exit' TERM
echo ready
wait
"""
SERVER = "name: w, command: [cat, rate.txt], server: {command: [./parent], ready: {log: ready}}"


class LauncherTest(Case):
    def test_a_launcher_in_one_string(self):
        self.suite("name: w, launcher: env RATE=7, command: 'echo Rate: $RATE'")
        self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 7)

    def test_a_server_gets_to_stop_its_own_workers(self):
        self.write("parent", PARENT)
        self.build(self.new)
        self.suite(SERVER)
        self.gate("run", "--executions", 1)
        self.assertTrue((self.new / "in-order").exists())

    def test_shell_syntax_in_a_launcher_is_refused(self):
        self.suite("name: w, launcher: env RATE=$X, command: x")
        self.assertIn("no shell reads a launcher", self.gate("list", code=2).stderr)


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

    def test_the_profiler_runs_on_the_far_side_with_its_paths(self):
        self.suite(f"name: w, {self.launcher}, env: {{MODEL: '{{root}}/it''s $x'}}, "
                   "command: [cat, rate.txt]", profiler="rocprofv3")
        self.gate("run", "--executions", 1)
        self.assertIn(KERNELS[0][0], self.output("run.json"))
        call = json.loads((self.new / "profiler.log").read_text())
        self.assertEqual(call["environment"]["MODEL"], f"{self.root}/mount/it's $x")
        folder = call["arguments"][call["arguments"].index("-d") + 1]
        self.assertTrue(folder.startswith(f"{self.root}/mount/"), folder)

    def start_far_process(self, timeout):
        self.suite(f"name: w, {self.launcher}, timeout: {timeout}, "
                   "command: 'echo $$ >p; mv p pid; exec sleep 600'", top="budget: {retries: 0}")
        job = self.start("check")
        wait_until((self.new / "pid").exists)
        return job, (self.new / "pid").read_text()

    def test_a_timeout_stops_the_far_process(self):
        job, pid = self.start_far_process("2s")
        self.assertEqual(job.wait(60), 1)
        self.assertFalse(is_running(pid))

    def test_a_signal_stops_the_far_process(self):
        job, pid = self.start_far_process("10m")
        job.terminate()
        self.assertEqual(job.wait(60), 3)
        self.assertFalse(is_running(pid))

    def test_the_far_process_does_not_outlive_a_killed_job(self):
        job, pid = self.start_far_process("10m")
        job.kill()
        wait_until(lambda: has_ended(pid))

    def test_a_far_server_gets_to_stop_its_own_workers(self):
        self.write("parent", PARENT)
        self.suite(f"{SERVER}, {self.launcher}")
        self.gate("run", "--executions", 1)
        self.assertTrue((self.new / "in-order").exists())
