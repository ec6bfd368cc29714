"""Finding, claiming, watching and sharing the machine's GPUs."""

import json

from harness import Case, wait_until


class MachineTest(Case):
    def samples(self):
        return json.loads(self.output("run.json"))["workloads"][0]["samples"]

    def record_on_the_second_of_two_gpus(self):
        self.add_gpu(1, 110000, load=100)
        device = self.add_gpu(10, 90010)
        self.write(device / "pp_dpm_sclk", "0: 500Mhz\n1: 1700Mhz *\n")
        self.write(device / "hwmon/hwmon3/temp2_input", "61500\n")
        self.write(device / "power_dpm_force_performance_level", "auto\n")
        for pid, gpu in ((11, 5001), (12, 5010)):
            self.write(self.root / f"sys/class/kfd/kfd/proc/{pid}/queues/0/gpuid", str(gpu))
        self.env["ROCR_VISIBLE_DEVICES"] = "1"
        self.suite()
        self.build(self.new)
        self.gate("baseline", "update")

    def test_the_visible_gpu_is_the_target(self):
        self.record_on_the_second_of_two_gpus()
        self.assertTrue((self.new / "baselines/gfx90a/w.yaml").exists())

    def test_the_state_of_the_visible_gpu_is_kept(self):
        self.record_on_the_second_of_two_gpus()
        self.assertEqual(self.samples()[0]["machine"], {
            "other_processes": 1, "load_percent": 0, "shader_mhz": 1700, "temperature_c": 61.5,
            "performance_level": "auto", "busy": False, "waited_s": 0})

    def test_a_busy_gpu_is_waited_for(self):
        load = self.add_gpu(load=90) / "gpu_busy_percent"
        self.suite(f"name: w, command: 'echo Rate: $((100 - $(cat {load})))'")
        process = self.start("run", "--executions", 1)
        self.assertIn("the GPU is busy", process.stderr.readline())
        self.write(load.with_name("next"), "0").rename(load)
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.samples()[0]["metrics"]["rate"], 100)

    def test_a_steady_neighbour_is_no_regression(self):
        device = self.add_gpu()
        self.suite(top="budget: {gpu_wait: 100ms}")
        self.build(self.new)
        self.gate("baseline", "update")
        self.write(device / "gpu_busy_percent", "90")
        self.build(self.new, 70)
        self.assertIn("the GPU was busy", self.result("check", code=3)["reason"])

    def test_waiting_jobs_take_turns_once_the_holder_is_killed(self):
        self.add_gpu()
        self.suite("name: turn, command: 'mkdir busy && sleep 0.05 && rmdir busy && echo Rate: 1'",
                   "name: hold, command: 'touch held; while [ -e held ]; do sleep 0.05; done'",
                   top="budget: {retries: 0}")
        holder = self.start("run", "--only", "hold")
        wait_until((self.new / "held").exists)
        jobs = [self.start("run", "--only", "turn", "--out", out, "--format", "json")
                for out in "ab"]
        for job in jobs:
            self.assertIn("waiting for another kernelgate", job.stderr.readline())
        holder.kill()
        holder.wait()
        (self.new / "held").unlink()
        for job in jobs:
            samples = json.loads(job.stdout.read())["workloads"][0]["samples"]
            self.assertEqual([sample["outcome"] for sample in samples], ["ok"] * 5)

    def test_a_target_without_its_gpu_is_inconclusive(self):
        self.suite(top="targets: {mi300x: {arch: gfx942}}")
        self.assertIn("needs a gfx942", self.result("check", "--target=mi300x", code=3)["reason"])


class TopologyTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(top="budget: {gpu_wait: 100ms}")
        self.build(self.new)

    def origin(self):
        self.gate("run", "--executions", 1)
        return json.loads(self.output("run.json"))

    def test_a_uuid_prefix_must_be_unique(self):
        self.add_gpu(1, unique_id=0xAB11 << 48)
        self.add_gpu(2, 90010, unique_id=0xAB22 << 48)
        for setting, target in [("GPU-AB2", "gfx90a"), ("gpu-ab1", "gfx942"), ("GPU-ab", "cpu")]:
            self.env["ROCR_VISIBLE_DEVICES"] = setting
            self.assertEqual(self.origin()["target"], target)

    def test_opencls_variable_hides_nothing(self):
        self.add_gpu()
        self.env["GPU_DEVICE_ORDINAL"] = "5"
        self.assertEqual(self.origin()["target"], "gfx942")

    def test_a_gpu_that_was_not_passed_in_is_not_watched(self):
        self.add_gpu(1, load=100)
        self.add_gpu(2)
        self.write(self.root / "dev/dri/renderD129", "")
        self.env["ROCR_VISIBLE_DEVICES"] = "0"
        self.gate("baseline", "update")
        self.build(self.new, 50)
        self.gate("check", code=1)

    def test_partitions_are_like_each_other_and_unlike_the_whole(self):
        card = self.root / "sys/bus/pci/devices/0000:0c:00.0"
        for folder in (card, self.add_gpu(1, location_id=0xC00)):
            self.write(folder / "product_name", "MI300X\n")
        self.gate("baseline", "update")
        for node in (1, 4):
            sensors = self.add_gpu(node, location_id=0xC00 + node - 1, simd_count=152)
        (sensors / "gpu_busy_percent").unlink()
        self.build(self.new, 17)
        self.assertIn("partition of 38 CUs", self.result("check", code=3)["reason"])
        self.gate("baseline", "update")
        self.env["ROCR_VISIBLE_DEVICES"] = "1"
        self.write(card / "gpu_busy_percent", "100\n")
        self.write(self.root / "sys/class/kfd/kfd/proc/9/queues/0/gpuid", "5001")
        self.gate("check")
        machine = self.origin()["workloads"][0]["samples"][0]["machine"]
        self.assertEqual((machine["load_percent"], machine["busy"]), (100, False))

    def test_the_size_is_part_of_the_model(self):
        self.add_gpu()
        self.gate("baseline", "update")
        self.add_gpu(simd_count=152)
        self.build(self.new, 17)
        self.assertIn("152 SIMDs", self.result("check", code=3)["reason"])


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

    def test_a_claim_leaves_variables_that_ray_accepts(self):
        self.env["CUDA_VISIBLE_DEVICES"] = "2,1,0"
        self.suite("name: w, matrix: {n: [2, 3]}, gpus: '{n}', "
                   "command: 'env | grep _VISIBLE_ | sort | xargs >>../seen; cat rate.txt'")
        self.gate("run", "--executions", 1)
        self.assertEqual(self.seen(), {
            "CUDA_VISIBLE_DEVICES=0,1 HIP_VISIBLE_DEVICES=0,1 ROCR_VISIBLE_DEVICES=2,1",
            "CUDA_VISIBLE_DEVICES=2,1,0"})

    def test_side_by_side_each_pair_stays_on_one_gpu(self):
        self.suite(f"name: w, matrix: {{name: [a, b, c]}}, {self.command}",
                   f"name: x, matrix: {{name: [all]}}, gpus: 3, {self.command}", top="parallel: 2")
        self.build(self.new, 50)
        report = self.json("check", "--base-dir", self.base, code=1)
        self.assertEqual([row["status"] for row in report["workloads"]], ["regressed"] * 4)
        self.assertEqual(self.seen(), {"a 0", "b 1", "c 0", "all"})
        self.assertEqual(len(json.loads(self.output("run.json"))["workloads"]), 4)
