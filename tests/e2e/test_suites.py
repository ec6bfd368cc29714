"""The ready-made suites and the schema of a suite."""

import copy
import json
import re
import shutil
import unittest

import jsonschema
import yaml

from harness import PROJECT, SAMPLES, Case
from tiny_llama import write_model

SCHEMA = json.loads((PROJECT / "docs/suite.schema.json").read_text())
SUITES = sorted((PROJECT / "configs").iterdir())


def branches(schema):
    """The schema and all that it may stand for."""
    yield schema
    if "$ref" in schema:
        yield from branches(SCHEMA["$defs"][schema["$ref"].split("/")[-1]])
    for other in schema.get("anyOf", []) + schema.get("allOf", []):
        yield from branches(other)


class ReadyMadeSuiteTest(Case):
    def test_each_suite_fits_the_schema(self):
        for file in SUITES:
            with self.subTest(file.name):
                jsonschema.validate(yaml.safe_load(file.read_text()), SCHEMA)

    def test_each_suite_loads(self):
        counts = {}
        for file in SUITES:
            with self.subTest(file.name):
                settings = [f"--set={name}=x" for name in yaml.safe_load(file.read_text()).get("vars", {})]
                counts[file.stem] = len(self.json("list", "--config", file, *settings)["workloads"])
                self.gate("check", "--dry-run", "--config", file, *settings)
        self.assertEqual(counts["migraphx"], 42)

    def test_each_suite_is_in_the_manual(self):
        manual = (PROJECT / "docs/suites.md").read_text()
        self.assertEqual([file.name for file in SUITES if file.name not in manual], [])

    def test_the_migraphx_suite_runs_against_its_driver(self):
        self.install_profiler()
        self.build(self.new)
        self.write("build/bin/migraphx-driver", f"""#!/bin/sh
            echo "$@" >>calls
            case $1 in
              params) printf '%s, {{1}}\\n' 'input_ids: int64_type' 'x: float_type' '#out: int64_type' ;;
              compile) for last; do :; done; touch "$last" ;;
              perf) test -e "$3" && cat {SAMPLES}/text/migraphx ;;
            esac""")
        self.write("tools/accuracy/accuracy_checker.py", "import sys; print('PASSED:', *sys.argv[1:])")
        options = ["--config", PROJECT / "configs/migraphx.yaml", "--only", "fp16/model=distilgpt2/*"]
        self.gate("baseline", "update", *options)
        row = self.result("check", *options)
        self.assertEqual((row["metrics"][0]["new"], row["accuracy"]), (400, "pass"))
        self.assert_has((self.new / "calls").read_text(), "--fp16 --input-dim @input_ids 16 384 --binary",
                        "--batch 16 --fill1 input_ids\n")
        self.assertIn("--fp16 --tolerance 0.04 --input-dim input_ids:16,384", row["accuracy_message"])

    def test_the_vllm_suite_starts_its_container_with_the_hosts_groups(self):
        self.write(self.bin / "docker", '#!/bin/sh\necho "$@" >>calls; [ "$1" != run ]')
        self.write(self.bin / "stat", '#!/bin/sh\necho "$2" | sed s/%g/993/')
        self.env["KERNELGATE_CACHE_DIR"] = cache = f"{self.root}/cache"
        self.gate("run", "--config", PROJECT / "configs/vllm.yaml", "--set=image=i", "--set=model=m", code=3)
        self.assert_has((self.new / "calls").read_text(), "--group-add 993 ", "USER=", f"{cache}:{cache}")

    def test_the_projects_own_baselines_are_those_of_its_suite(self):
        plan = self.gate("check", "--dry-run", "--config", "configs/self.yaml", cwd=PROJECT).stdout
        self.assertNotIn("no baseline", plan)
        self.assertIn("reading", plan)


@unittest.skipUnless(shutil.which("llama-bench"), "llama-bench is not in PATH")
class LlamaTest(Case):
    def test_the_suite_reads_the_real_benchmark_on_a_cpu(self):
        write_model(self.new / "tiny.gguf")
        self.write("build/bin/llama-bench", f'#!/bin/sh\nexec {shutil.which("llama-bench")} -t 1 -r 2 "$@"')
        suite = (PROJECT / "configs/llama-cpp.yaml").read_text()
        self.write("kernelgate.yaml", suite.replace("defaults:", "defaults:\n  profiler: none"))
        run = self.json("run", "--executions", 1, "--set", "model=tiny.gguf")
        rows = [row for workload in run["workloads"] for row in workload["samples"][0]["metrics"].items()]
        self.assertEqual(len(rows), 3)
        for (name, rate), test in zip(rows, ["pp512", "tg128", "d4096"]):
            self.assertIn(test, name)
            self.assertGreater(rate, 0)


class SchemaTest(Case):
    """The loader lists the keys or values that it knows when it meets an unknown one."""

    UNKNOWN = "zzzzzzzzzzzzzzzzzzzz"

    def known_at(self, path, change):
        suite = [copy.deepcopy(self.sample)]
        holder, key = suite, 0
        for step in path:
            holder, key = holder[key], step
        holder[key] = change(holder[key])
        self.write("kernelgate.yaml", json.dumps(suite[0]))
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, suite[0], SCHEMA)
        message = self.gate("list", code=2).stderr
        return set(message.split("expected one of: ")[1].strip().split(", "))

    def walk(self, node, schemas, path):
        schemas = [branch for schema in schemas for branch in branches(schema)]
        for schema in schemas:
            if "enum" in schema and isinstance(node, str):
                self.assertEqual(self.known_at(path, lambda _: self.UNKNOWN), set(schema["enum"]))
                self.seen.add(id(schema))
        if isinstance(node, list):
            for index, item in enumerate(node):
                self.walk(item, [s["items"] for s in schemas if "items" in s], [*path, index])
        if not isinstance(node, dict):
            return
        described = [schema for schema in schemas if "properties" in schema]
        self.seen.update(map(id, described))
        if described:
            self.assertEqual(self.known_at(path, lambda old: {**old, self.UNKNOWN: 1}),
                             {key for schema in described for key in schema["properties"]}, path)
        for key, value in node.items():
            inner = [s.get("properties", {}).get(key, s.get("additionalProperties")) for s in schemas]
            self.walk(value, [schema for schema in inner if schema], [*path, key])

    def parts(self, schema):
        if isinstance(schema, dict) and ("properties" in schema or "enum" in schema):
            yield schema
        if isinstance(schema, (dict, list)):
            for inner in schema.values() if isinstance(schema, dict) else schema:
                yield from self.parts(inner)

    def test_the_schema_has_the_loaders_vocabulary(self):
        self.sample = json.loads(json.dumps(yaml.safe_load((SAMPLES / "suite/everything").read_text())))
        jsonschema.validate(self.sample, SCHEMA)
        self.seen = set()
        self.walk(self.sample, [SCHEMA], [])
        self.assertEqual([part for part in self.parts(SCHEMA) if id(part) not in self.seen], [])

    def test_every_key_is_in_the_manual(self):
        manual = (PROJECT / "docs/configuration.md").read_text()
        keys = {key for part in self.parts(SCHEMA) for key in part.get("properties", {})}
        self.assertEqual([key for key in keys if not re.search(rf"[`.{{ ]{key}[`:.]", manual)], [])
