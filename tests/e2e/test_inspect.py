"""`inspect`: counters, PC samples and thread traces, from files and from live runs."""

from captures import Trace, json_process, loop, write_csv, write_json, write_rocpd, write_table
from harness import KERNELS, Case


class InspectTest(Case):
    def test_counters_per_dispatch_from_every_format(self):
        trace = loop([("k", 10)], 2)
        write_table(self.new / "a.csv", "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value",
                    [[1, "k", "SQ_WAVES", 10], [2, "k", "SQ_WAVES", 30]])
        write_rocpd(trace, self.new / "db/1", [(1, "SQ_WAVES", 20), (1, "SQ_WAVES", 30)])
        record = {"dispatch_data": {"dispatch_info": {"kernel_id": 1, "dispatch_id": 1}},
                  "records": [{"counter_id": {"handle": 4}, "value": v} for v in (20, 30.0)]}
        write_json({**json_process(trace), "counters": [{"id": {"handle": 4}, "name": "SQ_WAVES"}],
                    "callback_records": {"counter_collection": [record]}}, self.new / "json/1")
        for new in ("db", "json"):
            with self.subTest(new):
                (counter,) = self.json("inspect", "a.csv", new)["counters"]
                self.assertEqual((counter["base"], counter["new"]), (20, 50))
        self.assertIn("+150.00%", self.gate("inspect", "a.csv", "db").stdout)

    def test_an_unknown_kernel_is_refused_with_the_known_names(self):
        write_rocpd(loop([("k", 10)], 2), self.new / "db/1", [(1, "SQ_WAVES", 20)])
        self.assertIn("has k", self.gate("inspect", "db", "--kernel", "z", code=2).stderr)

    def test_counters_in_columns(self):
        self.write("pmc_perf.csv", "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,SQ_WAVES\n"
                                   "0,0,k,64,10\n1,0,k,64,30\n")
        (counter,) = self.json("inspect", "pmc_perf.csv")["counters"]
        self.assertEqual((counter["name"], counter["new"]), ("SQ_WAVES", 20))

    def test_samples_at_a_reused_address_go_to_their_own_code(self):
        def sample(code_object, offset, index, issued=0):
            return {"inst_index": index, "record": {
                "pc": {"code_object_id": code_object, "code_object_offset": offset},
                "wave_issued": issued, "snapshot": {"stall_reason": "WAITCNT"}}}
        process = json_process(Trace())
        process["code_objects"] = [{"code_object_id": n, "load_delta": 0x7000, "load_size": size}
                                   for n, size in ((1, 0x200), (2, 0x900))]
        process["kernel_symbols"] = [
            {"kernel_id": n, "code_object_id": n, "formatted_kernel_name": name,
             "kernel_address": {"handle": 0x7100}} for n, name in ((1, "older"), (2, "newer"))]
        process["strings"].update(pc_sample_instructions=["v_old", "v_inside", "v_beyond"],
                                  pc_sample_comments=["a.cpp:1", "b.cpp:2", "b.cpp:9"])
        process["buffer_records"]["pc_sample_stochastic"] = [
            sample(1, 0x140, 0), sample(2, 0x140, 1), sample(2, 0x140, 1, issued=1),
            sample(2, 0x800, 2)]
        write_json(process, self.new / "c/1")

        def listing(kernel):
            rows = self.json("inspect", "c", "--kernel", kernel)["listings"][0]["new"]
            return [(r["offset"], r["text"], r["source"], r["samples"], r["stall_reasons"])
                    for r in rows]
        self.assertEqual(listing("older"), [(0x140, "v_old", "a.cpp:1", 1, {"WAITCNT": 1})])
        self.assertEqual(listing("newer"), [(0x140, "v_inside", "b.cpp:2", 2, {"WAITCNT": 1}),
                                            (0x800, "v_beyond", "b.cpp:9", 1, {"WAITCNT": 1})])

    def test_csv_samples_find_their_kernel_by_dispatch(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        write_table(self.new / "c/1_pc_sampling_host_trap.csv",
                    "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment",
                    [[1, 2**64 - 1, n, "v_add v0, v1", "k.cpp:4"] for n in (1, 2, 5)])
        inspection = self.json("inspect", "c")
        self.assertEqual((inspection["kernel"], inspection["listings"][0]["new"][0]["samples"]),
                         ("softmax", 2))


class LiveInspectTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(profiler="rocprofv3")
        self.build(self.base)
        self.build(self.new, kernels=[["gemm", 90_000]] + KERNELS[1:])

    def inspect(self, rocm, *probe):
        self.install_profiler(rocm)
        return self.json("inspect", "--base-dir", self.base, "--kernel", "gemm", *probe)

    def test_counters(self):
        for rocm in ("6.2", "6.4", "7.0"):
            with self.subTest(rocm):
                counters = self.inspect(rocm, "--pmc", "A,B")["counters"]
                self.assertEqual([(c["name"], c["base"], c["new"]) for c in counters],
                                 [("A", 60_000, 90_000), ("B", 60_000, 90_000)])

    def test_host_calls(self):
        (call,) = self.inspect("6.4", "--host")["api_calls"]
        self.assertEqual((call["name"], call["new"] - call["base"]), ("hipLaunchKernel", 30_000))

    def test_pc_sampling(self):
        (listing,) = self.inspect("6.4", "--pc-sampling", "host_trap")["listings"]
        self.assertEqual(listing["new"][0]["text"], "s_endpgm")

    def test_stochastic_sampling_needs_a_later_rocm(self):
        self.install_profiler("6.4")
        self.assertIn("7.0 or later", self.gate("inspect", "--pc-sampling", "stochastic", code=3).stderr)

    def test_a_thread_trace_needs_its_decoder(self):
        self.install_profiler("7.0")
        self.assertIn("Install the rocprof-trace-decoder", self.gate("inspect", "--att", code=3).stderr)

    def test_a_thread_trace(self):
        self.env["STAND_IN_DECODER"] = "1"
        (listing,) = self.inspect("7.0", "--att")["listings"]
        self.assertEqual([listing[side][0]["latency"] for side in ("base", "new")],
                         [60_000, 90_000])
