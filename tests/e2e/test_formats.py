"""The other profilers' formats, files as people save them, and files that must be refused."""

import gzip
import json
import resource
import shutil
import sqlite3
import subprocess
import unittest

from captures import loop, write_csv, write_rocpd
from harness import HERE, KERNELS, PROGRAM, Case

SAMPLES = HERE.parent / "fuzz/seeds"
HEADER = "Kernel_Name,Start_Timestamp,End_Timestamp\n"


def totals(summary):
    return {kernel["name"]: kernel["total_ns"] for kernel in summary["kernels"]}


class FormatTest(Case):
    def sample(self, name, *arguments):
        return self.json("summarize", shutil.copy(SAMPLES / name, self.new / "c"), *arguments)

    def test_the_older_profilers(self):
        for name in ("rocprof", "rocprofv2", "rocprof-compute", "rocprof-stats", "rocpd-convert"):
            self.assertEqual(totals(self.sample("text/" + name)), {"axpy(float, int)": 300}, name)

    def test_pytorch(self):
        summary = self.sample("json/pytorch", "--window", "steady")
        self.assertEqual((totals(summary), summary["iterations"], summary["copy_ns"]),
                         ({"gemm<half>": 20_500}, 2, 1000))
        self.assertEqual({r["name"]: r["kernel_ns"] for r in summary["regions"]}["attention"],
                         10_000)
        self.assertEqual(summary["kernels"][0]["shapes"][0]["grid"], [512, 1, 1])
        self.assertEqual(summary["devices"][0]["arch"], "sm_90")

    def test_xla_counts_streams_and_not_the_lines_derived_from_them(self):
        summary = self.sample("json/xla")
        self.assertEqual((totals(summary), summary["copy_ns"]), ({"loop_add_fusion": 4000}, 2000))

    def test_xla_on_rocm(self):
        trace = (SAMPLES / "json/xla").read_text().replace("regs:16", "regs:21845")
        self.write("c", trace.replace("MemcpyD2H", "hipMemcpyDtoHAsync"))
        summary = self.json("summarize", "c")
        self.assertEqual((summary["copy_ns"], summary["kernels"][0]["vgprs"]), (2000, None))

    def test_a_kernel_may_be_named_like_a_copy(self):
        self.write("c", (SAMPLES / "json/xla").read_text().replace("MemcpyD2H", "Memcpy_rows<4>"))
        self.assertEqual(totals(self.json("summarize", "c"))["Memcpy_rows<4>"], 2000)

    def test_what_was_launched_before_the_recording_belongs_to_no_range(self):
        trace = json.loads((SAMPLES / "json/pytorch").read_text())
        for event in trace["traceEvents"]:
            if "args" in event:
                event["args"]["correlation"] += 10
        trace["traceEvents"].append({"ph": "X", "cat": "kernel", "name": "late", "pid": 0, "tid": 7,
                                     "ts": 110, "dur": 5, "args": {"device": 0, "correlation": 3}})
        self.write("c", json.dumps(trace))
        self.assertEqual(list(totals(self.json("summarize", "c", "--window=steady"))), ["gemm<half>"])

    def test_a_dispatch_counts_once_however_its_counters_are_ordered(self):
        self.write("c", "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"
                   + "".join(f"{n},k,{name},1,{n}00,{n}50\n" for name in "AB" for n in (1, 2)))
        self.assertEqual(totals(self.json("summarize", "c")), {"k": 100})

    def test_a_conversion_beside_its_database_is_not_added_to_it(self):
        write_rocpd(loop(KERNELS), self.new / "c/1")
        shutil.copy(SAMPLES / "text/rocpd-convert", self.new / "c/out_kernel_trace.csv")
        summary = self.json("summarize", "c")
        self.assertEqual(summary["kernel_ns"], 600_000)
        self.assertIn("out_kernel_trace.csv", summary["notes"][0])

    def test_a_damaged_file_matters_only_if_it_could_be_part_of_the_capture(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        cut = gzip.compress(b"text" * 99)[:-12]
        (self.new / "c/weights.tar.gz").write_bytes(cut)
        self.assertEqual(self.json("summarize", "c")["kernel_ns"], 600_000)
        for name, content in (("2_results.json.gz", cut), ("rank1.pt.trace.json", b"")):
            (self.new / "c" / name).write_bytes(content)
            self.assertIn(name, self.gate("summarize", "c", code=2).stderr)
            (self.new / "c" / name).unlink()

    def test_onnx_runtime(self):
        self.assertEqual(totals(self.sample("json/onnxruntime")), {"conv1": 30_000})

    def test_host_events_alone_are_an_error(self):
        trace = json.loads((SAMPLES / "json/pytorch").read_text())
        trace["traceEvents"] = [e for e in trace["traceEvents"] if e["cat"] != "kernel"]
        self.write("c", json.dumps(trace))
        self.assertIn("host events", self.gate("summarize", "c", code=2).stderr)

    def test_a_workload_that_writes_its_own_trace_is_gated(self):
        trace = (SAMPLES / "json/pytorch").read_text()
        self.suite("name: w, command: 'cat rate.txt; cp t $KERNELGATE_CAPTURE_DIR'",
                   profiler="files")
        for side, text in ((self.base, trace), (self.new, trace.replace('"dur": 10,', '"dur": 14,'))):
            self.build(side)
            self.write(side / "t", text)
        kernel = self.result("check", "--base-dir", self.base, code=1)["kernels"][0]
        self.assertEqual((kernel["name"], kernel["status"], kernel["delta_ns"]),
                         ("gemm<half>", "regressed", 2000))

    def test_rpd(self):
        database = sqlite3.connect(self.new / "t.rpd")
        database.executescript("""
            CREATE TABLE rocpd_string (id, string);
            INSERT INTO rocpd_string VALUES (1, 'KernelExecution'), (2, 'gemm'), (3, ''),
              (4, 'CopyHostToDevice'), (5, 'hipLaunchKernel'), (6, 'UserMarker'), (7, 'layer');
            CREATE TABLE rocpd_op (id, gpuId, start, "end", opType_id, description_id);
            INSERT INTO rocpd_op VALUES (1, 0, 100, 400, 1, 2), (2, 0, 400, 450, 4, 3);
            CREATE TABLE rocpd_api (id, pid, tid, start, "end", apiName_id, args_id);
            INSERT INTO rocpd_api VALUES (1, 9, 9, 20, 30, 5, 3), (2, 9, 9, 10, 40, 6, 7);
            CREATE TABLE rocpd_api_ops (api_id, op_id);
            INSERT INTO rocpd_api_ops VALUES (1, 1);
            CREATE TABLE rocpd_kernelapi (api_ptr_id, gridX, gridY, gridZ, workgroupX, workgroupY,
              workgroupZ, groupSegmentSize, privateSegmentSize);""")
        database.close()
        summary = self.json("summarize", "t.rpd")
        self.assertEqual((totals(summary), summary["copy_ns"], summary["regions"][0]["kernel_ns"]),
                         ({"gemm": 300}, 50, 300))

    def test_merged_rocpd(self):
        for name in "ab":
            write_rocpd(loop(KERNELS), self.new / name)
        database = sqlite3.connect(self.new / "a_results.db")
        database.execute("ATTACH ? AS b", [str(self.new / "b_results.db")])
        for (table,) in database.execute("SELECT name FROM b.sqlite_master").fetchall():
            database.execute(f"CREATE TABLE {table[:-2]}b2 AS SELECT * FROM b.{table}")
        database.close()
        self.assertEqual(self.json("summarize", "a_results.db")["kernel_ns"], 1_200_000)


class SavedFileTest(Case):
    def test_csv_as_people_save_it(self):
        write_csv(loop([("gemm<1>", 70), ("größe", 5)]), self.new / "1")
        text = (self.new / "1_kernel_trace.csv").read_text()
        header, rows = text.split("\n", 1)
        turned = "".join(",".join(["x", *line.split(",")[::-1]]) + "\n" for line in text.split("\n")
                         if line)
        forms = [text.replace("\n", "\r\n"), "\ufeff" + text, text.replace(",", ";"), turned,
                 f"{header.lower()}\n{rows}", "Run of Monday\n\n" + text.replace("\n", "\n\n"),
                 text.replace("\n", "\r"), text.rstrip(), text.replace('"', "")]
        self.write("c", text)
        expected = self.json("summarize", "c")
        for form in [*(form.encode() for form in forms), text.encode("utf-16")]:
            (self.new / "c").write_bytes(form)
            self.assertEqual(self.json("summarize", "c"), expected, form[:60])

    def test_compression_of_every_kind_of_file(self):
        write_rocpd(loop(KERNELS), self.new / "1")
        for file in (self.new / "1_results.db", SAMPLES / "json/pytorch", SAMPLES / "text/rocprof"):
            expected = self.json("summarize", file)
            for packed in (gzip.compress(file.read_bytes()),
                           subprocess.check_output(["zstd", "-qc", file])):
                (self.new / "c").write_bytes(packed)
                self.assertEqual(self.json("summarize", "c"), expected)
                (self.new / "c").write_bytes(packed[:-9])
                self.assertIn("cut off", self.gate("summarize", "c", code=2).stderr)

    def test_a_foreign_database_is_neither_changed_nor_obeyed(self):
        write_rocpd(loop(KERNELS), self.new / "1")
        file = self.new / "1_results.db"
        database = sqlite3.connect(file)
        database.executescript("""
            DROP TABLE rocpd_info_agent_a1;
            CREATE VIEW rocpd_info_agent_a1 (id, logical_index, name, product_name) AS
              WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i, i, i FROM n""")
        database.close()
        before = file.read_bytes()
        self.gate("summarize", file, code=2)
        self.assertEqual((file.read_bytes(), list(self.new.iterdir())), (before, [file]))

    def test_times_that_were_never_set(self):
        for rows, cause in (("k,5,5\nk,9,9\n", "not real"), (f"k,0,{2**40}\n", "no start time")):
            self.assertIn(cause, self.gate("summarize", self.write("c", HEADER + rows), code=2).stderr)

    def test_bad_numbers_have_a_line(self):
        event = '{"traceEvents": [\n{"ph": "X", "cat": "kernel", "name": "k", "ts": %s, "dur": %s}]}'
        for text in [HEADER + f"k,1,{2**64}\n", HEADER + "k,1.5,2.5\n", HEADER + "k,-1,2\n",
                     event % (1, -1), event % ("1e30", 1), event % (1, "NaN")]:
            self.write("c", text)
            self.assertIn("c:2:", self.gate("summarize", "c", code=2).stderr)


def sanitized():
    with open(PROGRAM, "rb") as program:
        return b"__asan_init" in program.read()


@unittest.skipIf(sanitized(), "AddressSanitizer does not run under a memory cap")
class LimitTest(Case):
    def refusal(self, content, *arguments):
        (self.new / "c").write_bytes(content if isinstance(content, bytes) else content.encode())
        done = subprocess.run(
            [PROGRAM, *(arguments or ["summarize"]), "c"], cwd=self.new, env=self.env, text=True,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2))
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertNotIn("alloc", done.stderr)
        return done.stderr

    def test_captures(self):
        self.assertIn("nested", self.refusal('{"traceEvents": ' + "[" * 10**6))
        self.assertIn("name", self.refusal(HEADER + "k" * 300_000 + ",1,2\n"))
        self.assertIn("16 MB", self.refusal(HEADER + "k" * (17 << 20)))
        self.assertIn("16 MB", self.refusal('{"traceEvents": [{"name": "' + "k" * (17 << 20)))
        bomb = gzip.compress(b'{"traceEvents": [') + gzip.compress(b" " * 2**24) * 1000
        self.assertIn("expands", self.refusal(bomb))

    def test_suites(self):
        aliases = "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
        self.assertIn("alias", self.refusal("a0: &a0 x\n" + aliases, "list", "--config"))
        self.assertIn("c:1:", self.refusal("a: " + "[" * 10**5, "list", "--config"))
