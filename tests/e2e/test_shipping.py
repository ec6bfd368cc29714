"""What a newcomer meets: init, the ready-made suites, the schema, the manual and the installation."""

import copy
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import yaml

import harness
from captures import loop, write_csv
from harness import HERE, KERNELS, PROGRAM, PROJECT, Case

SAMPLES = HERE.parent / "fuzz/seeds"
SCHEMA = json.loads((PROJECT / "docs/suite.schema.json").read_text())
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


class InitTest(Case):
    def init(self, *command):
        self.gate("init", "--", *command)
        suite = yaml.safe_load((self.new / "kernelgate.yaml").read_text())
        jsonschema.validate(suite, SCHEMA)
        self.gate("list")
        (self.new / "kernelgate.yaml").rename(self.new / "written.yaml")
        return suite["workloads"][0]

    def test_two_more_commands_give_a_verdict_that_names_the_kernel(self):
        self.add_gpu()
        self.install_profiler()
        self.build(self.new)
        self.write("Makefile", "all:")
        self.gate("init", "--", "sh", "-c", f"echo >>runs; cat {self.new}/rate.txt")
        self.assertEqual((self.new / "runs").read_text(), "\n")
        self.assertIn("cat {root}/rate.txt", (self.new / "kernelgate.yaml").read_text())
        workflow = yaml.safe_load((self.new / ".github/workflows/kernelgate.yml").read_text())
        self.assertIn({"run": "make"}, workflow["jobs"]["kernelgate"]["steps"])
        self.gate("baseline", "update")
        self.gate("check")
        self.build(self.new, 80, kernels=[["gemm", 85_000]] + KERNELS[1:])
        self.assertEqual(self.result("check", code=1)["kernels"][0]["name"], "gemm")

    def test_what_the_output_shows(self):
        self.assertEqual(self.init("echo", "did 3,166.5 images/s")["rate"]["unit"], "images/s")
        self.assertEqual(self.init("true")["rate"], "wall")
        self.assertEqual(self.init("cat", SAMPLES / "text/migraphx")["rate"], "migraphx")
        self.assertEqual(self.init("cat", SAMPLES / "text/onednn")["profiler"], "onednn")
        self.assertEqual(self.init("cat", SAMPLES / "json/llama-bench")["results"], "stdout")
        self.assertEqual(self.init("sh", "-c", "touch $KERNELGATE_CAPTURE_DIR/t")["profiler"], "files")
        benchmark = self.init(Path(PROGRAM).with_name("sample_benchmark"))
        self.assertEqual(benchmark["command"][-1], "--benchmark_format=json")

    def test_any_word_reaches_the_command_again(self):
        words = ["a b", "it's", "{x}", "${HOME}", "null", "~", "#", "a: b", "two\nlines", "ü", "", "-"]
        self.init("sh", "-c", 'printf "%s|" "$@" >words', "sh", *words)
        (self.new / "words").unlink()
        self.gate("run", "--config", "written.yaml", "--executions", 1)
        self.assertEqual((self.new / "words").read_text().split("|")[:-1], words)

    def test_nothing_is_overwritten(self):
        workflow = self.write(".github/workflows/kernelgate.yml", "mine")
        self.assertIn("broken", self.gate("init", "--", "sh", "-c", "echo broken; false", code=2).stderr)
        self.assertFalse((self.new / "kernelgate.yaml").exists())
        self.gate("init", "--", "true")
        suite = self.write("kernelgate.yaml", "mine")
        self.gate("init", "--", "true", code=2)
        self.assertEqual((suite.read_text(), workflow.read_text()), ("mine", "mine"))


class ReadyMadeSuiteTest(Case):
    def test_each_loads_fits_the_schema_and_is_explained(self):
        counts = {}
        for file in (PROJECT / "configs").iterdir():
            suite = yaml.safe_load(file.read_text())
            jsonschema.validate(suite, SCHEMA)
            settings = [f"--set={name}=x" for name in suite.get("vars", {})]
            counts[file.stem] = len(self.json("list", "--config", file, *settings)["workloads"])
            self.gate("check", "--dry-run", "--config", file, *settings)
            self.assertIn(file.name, (PROJECT / "docs/suites.md").read_text())
        self.assertEqual(counts["migraphx"], 42)

    def test_migraphx_compiles_first_and_checks_accuracy(self):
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


def branches(schema):
    """The schema and all that it may stand for."""
    yield schema
    if "$ref" in schema:
        yield from branches(SCHEMA["$defs"][schema["$ref"].split("/")[-1]])
    for other in schema.get("anyOf", []) + schema.get("allOf", []):
        yield from branches(other)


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

    def test_it_has_the_loaders_keys_and_values(self):
        self.sample = json.loads(json.dumps(yaml.safe_load((SAMPLES / "suite/everything").read_text())))
        jsonschema.validate(self.sample, SCHEMA)
        self.seen = set()
        self.walk(self.sample, [SCHEMA], [])
        self.assertEqual([part for part in self.parts(SCHEMA) if id(part) not in self.seen], [])

    def test_every_key_is_in_the_manual(self):
        manual = (PROJECT / "docs/configuration.md").read_text()
        keys = {key for part in self.parts(SCHEMA) for key in part.get("properties", {})}
        self.assertEqual([key for key in keys if not re.search(rf"[`.{{ ]{key}[`:.]", manual)], [])


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


class ManualTest(Case):
    def commands(self, *outer):
        listed = self.gate(*outer, "--help").stdout.lower().partition("subcommands:")[2]
        inner = re.findall(r"^  ([a-z]+) ", listed.split("\n\n")[0], re.M)
        return [found for name in inner for found in self.commands(*outer, name)] or [outer]

    def test_every_command_has_an_example_and_a_place_in_the_man_page(self):
        page, commands = self.gate("generate", "man").stdout, self.commands()
        self.assertGreater(len(commands), 15)
        for command in commands:
            name = " ".join(["kernelgate", *command])
            self.assertIn(name, self.gate(*command, "--help").stdout.partition("Example:")[2])
            self.assertIn(f".SS {name}\n", page)

    def test_completion(self):
        script = self.gate("generate", "completion").stdout
        for line, expected in [("ba", "baseline"), ("history ch", "changes"),
                               ("check --base-", "--base-dir --base-ref"),
                               ("check --format j", "json junit"), ("check -- make --", "")]:
            call = (f"COMP_WORDS=(kernelgate {line}); COMP_CWORD={len(line.split())}; _kernelgate; "
                    'echo "${COMPREPLY[@]}"')
            self.assertEqual(subprocess.check_output(["bash", "-c", script + call], text=True).strip(),
                             expected)

    def test_the_readmes_commands_run(self):
        self.add_gpu()
        self.install_profiler()
        (self.bin / "kernelgate").symlink_to(PROGRAM)
        self.build(self.new)
        self.write("bench", "#!/bin/sh\ncat rate.txt")
        self.write("Makefile", "all:")
        self.commit()
        for folder in ("before", "after"):
            write_csv(loop(KERNELS), self.new / folder / "1")
        lines = "".join(code_blocks(PROJECT / "README.md", "sh")).splitlines()
        self.assertGreater(len(lines), 5)
        for line in lines:
            if line.startswith("scripts/"):  # They lead here.
                self.assertTrue(os.access(PROJECT / line.split()[0], os.X_OK), line)
            else:
                done = subprocess.run(line, shell=True, cwd=self.new, env=self.env, text=True,
                                      capture_output=True)
                self.assertEqual(done.returncode, 0, line + done.stderr)

    def test_the_manuals_options_suites_and_links_exist(self):
        helps = {command: self.gate(*command, "--help").stdout for command in self.commands()}
        for page in PAGES:
            for line in re.findall(r"(?:^|`)kernelgate ([a-z][^`#|>\n]*)",
                                   "".join(code_blocks(page, "sh")), re.M):
                words = line.split(" -- ")[0].split()
                text = helps.get(tuple(words[:2])) or helps[tuple(words[:1])]
                self.assert_has(text, *(word for word in words if word.startswith("--")))
            for block in code_blocks(page, "yaml"):
                if block.startswith("version:"):
                    self.gate("list", "--config", self.write("suite.yaml", block))
            for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")


class InstallTest(Case):
    def test_no_library_is_taken_from_the_checkout_under_test(self):
        self.write("libm.so.6", "not a library")
        self.assertIn("kernelgate", self.gate("--version").stdout)

    def test_the_installed_program_needs_nothing_beside_it(self):
        prefix = self.root / "prefix"
        subprocess.run(["cmake", "--install", Path(PROGRAM).parent, "--prefix", prefix], check=True,
                       capture_output=True)
        for file in ("man/man1/kernelgate.1", "bash-completion/completions/kernelgate",
                     "doc/kernelgate/docs/suite.schema.json", "doc/kernelgate/configs/migraphx.yaml"):
            self.assertGreater((prefix / "share" / file).stat().st_size, 1000)
        self.addCleanup(setattr, harness, "PROGRAM", PROGRAM)
        harness.PROGRAM = shutil.move(prefix / "bin/kernelgate", self.bin)
        self.suite()
        self.build(self.new)
        for command in ("baseline update", "check", "history add kernelgate-out", "dashboard --out site"):
            self.gate(*command.split())
        self.assertIn("<script", (self.new / "site/index.html").read_text())
