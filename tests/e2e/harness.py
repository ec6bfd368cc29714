"""Runs the real program in a scratch folder, with an environment of its own."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
SAMPLES = PROJECT / "tests/fuzz/seeds"
PROGRAM = os.path.abspath(os.environ.get("KERNELGATE", PROJECT / "build/kernelgate"))
REAL_CAPTURES = Path(os.environ.get("KERNELGATE_CAPTURES", PROJECT.parent / "shared/captures"))
REAL_HISTORIES = REAL_CAPTURES.parent / "histories"
needs_real_histories = unittest.skipUnless(REAL_HISTORIES.is_dir(), f"{REAL_HISTORIES} is absent")
needs_real_captures = unittest.skipUnless(REAL_CAPTURES.is_dir(), f"{REAL_CAPTURES} is absent")

SERIAL = itertools.count()
RATE = r"rate: {regex: 'Rate: (\S+)'}"
KERNELS = [["gemm", 60_000], ["softmax", 30_000], ["add", 10_000]]


def workload_in(folder):
    """A workload of that name, for which `Case.build` writes into that folder of a side."""
    return f"name: {folder}, command: [cat, {folder}/rate.txt], env: {{STAND_IN_FOLDER: {folder}}}"


def is_running(pid):
    return Path(f"/proc/{int(pid)}").exists()


def has_ended(pid):
    """For an orphan, which nobody may reap."""
    try:
        return ") Z " in Path(f"/proc/{int(pid)}/stat").read_text()
    except OSError:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.01)


class Case(unittest.TestCase):
    """`new` is the checkout under test, and `base` lies beside it."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        self.new, self.base, self.bin = (self.root / name for name in ("new", "base", "bin"))
        for path in (self.new, self.base, self.bin):
            path.mkdir()
        self.env = {
            "PATH": f"{self.bin}:/usr/bin:/bin", "HOME": str(self.root),
            "KERNELGATE_SYSFS": str(self.root / "sys"), "KERNELGATE_LOCK_DIR": str(self.root),
            "ROCM_PATH": str(self.root / "rocm"), "GIT_CEILING_DIRECTORIES": str(self.root),
            # Nothing listens there, so that no test can reach the real API.
            "GITHUB_API_URL": "http://127.0.0.1:1",
            "GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
        }

    def write(self, path, text):
        path = self.new / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def suite(self, *workloads, top="", profiler="none"):
        """Each workload is the inside of a YAML map. By default there is one, `w`."""
        entries = workloads or ["name: w, command: [cat, rate.txt]"]
        lines = ["version: 1", f"defaults: {{profiler: {profiler}, {RATE}}}", textwrap.dedent(top),
                 "workloads:", *(f"  - {{{entry}}}" for entry in entries)]
        self.write("kernelgate.yaml", "\n".join(lines) + "\n")

    def build(self, side, rate=100, **gpu):
        """Makes one side's workload print a rate, and launch kernels under the stand-in."""
        self.write(side / "rate.txt", f"Rate: {rate}\n")
        self.write(side / "gpu.json", json.dumps({"kernels": KERNELS, **gpu}))

    def install_profiler(self, rocm="7.0", folder=None):
        self.env["STAND_IN_ROCM"] = rocm
        script = f'#!/bin/sh\nexec "{sys.executable}" -BS "{HERE}/rocprofv3.py" "$@"\n'
        return self.write((folder or self.bin) / "rocprofv3", script)

    def add_gpu(self, node=1, version=90402, load=0, **properties):
        """Returns the folder of its sensors."""
        nodes = self.root / "sys/class/kfd/kfd/topology/nodes"
        self.write(nodes / "0/properties", "cpu_cores_count 8\nsimd_count 0\n")
        self.write(nodes / f"{node}/gpu_id", f"{5000 + node}\n")
        self.write(nodes / f"{node}/properties",
                   f"simd_count 1216\ngfx_target_version {version}\n"
                   f"drm_render_minor {127 + node}\ndevice_id 29857\n"
                   + "".join(f"{name} {value}\n" for name, value in properties.items()))
        device = self.root / f"sys/class/drm/renderD{127 + node}/device"
        self.write(device / "gpu_busy_percent", f"{load}\n")
        return device

    def start(self, *arguments, cwd=None):
        process = subprocess.Popen([PROGRAM, *map(str, arguments)], cwd=cwd or self.new,
                                   env=self.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   encoding="utf-8")
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def gate(self, *arguments, code=0, cwd=None):
        done = subprocess.run([PROGRAM, *map(str, arguments)], cwd=cwd or self.new, env=self.env,
                              capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, code, done.stdout[-3000:] + done.stderr[-3000:])
        return done

    def json(self, *arguments, code=0):
        words = 2 if arguments[0] == "history" else 1
        return json.loads(self.gate(*arguments[:words], "--format", "json", *arguments[words:],
                                    code=code).stdout)

    def result(self, *arguments, code=0):
        """The report's row for the only workload."""
        workloads = self.json(*arguments, code=code)["workloads"]
        self.assertEqual(len(workloads), 1)
        return workloads[0]

    def output(self, name):
        return (self.new / "kernelgate-out" / name).read_text()

    def git(self, *arguments, cwd=None):
        return subprocess.run(["git", *map(str, arguments)], cwd=cwd or self.new, env=self.env,
                              check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, message="A change"):
        if not (self.new / ".git").exists():
            self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        # Within one second, equal commits on two branches would be one and the same.
        self.git("commit", "--allow-empty", "-m", message, "-m", str(next(SERIAL)))
        return self.git("rev-parse", "HEAD")

    def assert_has(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)
