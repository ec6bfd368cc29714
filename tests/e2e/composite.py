"""Runs the steps of action.yml as the Actions runner would, with stand-ins for GitHub's actions."""

import glob
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from harness import PROJECT

TOKENS = r"'[^']*'|&&|\|\||always\(\)|[A-Za-z_][\w.-]*"


class Job:
    """`artifacts` is a folder that the jobs of a run share."""

    def __init__(self, workspace, environment, github, artifacts, action=PROJECT):
        self.workspace, self.artifacts, self.action = workspace, artifacts, action
        self.definition = yaml.safe_load((action / "action.yml").read_text())
        self.temp = Path(tempfile.mkdtemp(dir=artifacts.parent))
        self.context = {"github": github, "runner": {"temp": str(self.temp)}, "steps": {}}
        self.environment = {
            "GITHUB_ACTIONS": "true", "GITHUB_JOB": "gate", "GITHUB_ACTION_PATH": str(action),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"), "RUNNER_TEMP": str(self.temp),
            "GITHUB_PATH": str(self.temp / "path"), "GITHUB_OUTPUT": str(self.temp / "output"),
            "RUNNER_TOOL_CACHE": str(artifacts.parent / "tools"), **environment}
        self.log, self.failed, self.used, self.process = "", False, [], None

    def value(self, expression):
        def python(match):
            token = match[0]
            if token in ("&&", "||", "always()"):
                return {"&&": "and", "||": "or", "always()": "True"}[token]
            if token.startswith("'"):
                return token
            node = self.context
            for key in token.split("."):
                node = node.get(key, "") if node else ""
            return repr(node)
        return eval(re.sub(TOKENS, python, expression), {})

    def expand(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: str(self.value(match[1])), str(text))

    def run(self, **inputs):
        declared = self.definition["inputs"]
        assert inputs.keys() <= declared.keys()
        self.context["inputs"] = {name: inputs.get(name, self.expand(entry["default"]))
                                  for name, entry in declared.items()}
        for step in self.definition["runs"]["steps"]:
            condition = step.get("if", "always")
            if self.failed and "always()" not in condition:
                continue
            if "if" in step and not self.value(condition):
                continue
            if "run" in step:
                self.run_script(step)
            else:
                self.use(step["uses"], {key: self.expand(v) for key, v in step["with"].items()})
        self.outputs = {name: self.expand(entry["value"])
                        for name, entry in self.definition["outputs"].items()}
        return self

    def run_script(self, step):
        assert "${{" not in step["run"]
        output = Path(self.environment["GITHUB_OUTPUT"])
        output.write_text("")
        settings = {name: self.expand(value) for name, value in step.get("env", {}).items()}
        self.process = subprocess.Popen(
            [step["shell"], "-e", "-o", "pipefail", "-c", step["run"]],
            cwd=self.workspace / self.expand(step.get("working-directory", ".")),
            env={**self.environment, **settings}, text=True, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
        self.log += self.process.communicate()[0]
        self.failed |= self.process.returncode != 0
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        self.context["steps"][step.get("id")] = {"outputs": outputs}

    def use(self, reference, settings):
        name, commit = reference.split("@")
        assert re.fullmatch("[0-9a-f]{40}", commit)
        self.used.append(name)
        if name == "actions/upload-artifact":
            patterns = [line for line in settings["path"].splitlines() if line[0] != "!"]
            root, folder = Path(patterns[0]).parent, self.artifacts / settings["name"]
            for found in (Path(p) for line in patterns for p in glob.glob(line, recursive=True)):
                for file in [found] if found.is_file() else found.rglob("*.*"):
                    copy = folder / file.relative_to(root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, copy)
        if name == "actions/download-artifact":
            for folder in self.artifacts.glob(settings["pattern"]):
                shutil.copytree(folder, Path(settings["path"], folder.name))
