"""The ready-made suites and the schema of a suite."""

import copy
import json
import re

import jsonschema
import yaml

from harness import PROJECT, SAMPLES, Case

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
            case $1 in
              compile) for last; do :; done; touch "$last" ;;
              perf) test -e "$3" && cat {SAMPLES}/text/migraphx ;;
            esac""")
        self.write("tools/accuracy/accuracy_checker.py", "print('PASSED: MIGraphX meets tolerance')")
        options = ["--config", PROJECT / "configs/migraphx.yaml", "--only", "fp16/model=unet/*"]
        self.gate("baseline", "update", *options)
        row = self.result("check", *options)
        self.assertEqual((row["metrics"][0]["new"], row["accuracy"]), (400, "pass"))

    def test_the_projects_own_baselines_are_those_of_its_suite(self):
        plan = self.gate("check", "--dry-run", "--config", "configs/self.yaml", cwd=PROJECT).stdout
        self.assertNotIn("no baseline", plan)
        self.assertIn("reading", plan)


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
