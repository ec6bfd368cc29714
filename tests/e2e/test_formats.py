"""The capture formats of profilers other than rocprofv3."""

import gzip
import json
import shutil
import sqlite3

from captures import loop, write_csv, write_rocpd
from harness import KERNELS, SAMPLES, Case


def totals(summary):
    return {kernel["name"]: kernel["total_ns"] for kernel in summary["kernels"]}


class FormatTest(Case):
    def sample(self, name, *arguments):
        return self.json("summarize", shutil.copy(SAMPLES / name, self.new / "c"), *arguments)

    def test_the_older_profilers(self):
        for name in ("rocprof", "rocprofv2", "rocprof-compute", "rocprof-stats", "rocpd-convert"):
            with self.subTest(name):
                self.assertEqual(totals(self.sample("text/" + name)), {"axpy(float, int)": 300}, name)

    def test_pytorch(self):
        summary = self.sample("json/pytorch", "--window", "steady")
        self.assertEqual((totals(summary), summary["iterations"], summary["copy_ns"]),
                         ({"gemm<half>": 20_500}, 2, 1000))
        self.assertEqual({r["name"]: r["kernel_ns"] for r in summary["regions"]}["attention"],
                         10_000)
        self.assertEqual(summary["kernels"][0]["shapes"][0]["grid"], [512, 1, 1])
        self.assertEqual(summary["devices"][0]["arch"], "sm_90")

    def test_xla_counts_streams_without_the_lines_derived_from_them(self):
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

    def test_a_damaged_file_that_is_no_capture_is_passed_over(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        cut = gzip.compress(b"text" * 99)[:-12]
        (self.new / "c/weights.tar.gz").write_bytes(cut)
        self.assertEqual(self.json("summarize", "c")["kernel_ns"], 600_000)

    def test_a_damaged_part_of_the_capture_is_refused(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        cut = gzip.compress(b"text" * 99)[:-12]
        for name, content in (("2_results.json.gz", cut), ("rank1.pt.trace.json", b"")):
            (self.new / "c" / name).write_bytes(content)
            with self.subTest(name):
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
