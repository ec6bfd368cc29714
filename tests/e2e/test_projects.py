"""Python and CMake projects, with their real tools and no network."""

import shutil
import subprocess
import sys
import unittest

import yaml

from harness import Case

PYPROJECT = """
    [build-system]
    requires = ["setuptools"]
    build-backend = "setuptools.build_meta"
    [project]
    name = "zoo"
    version = "1"
    scripts = {zoo-bench = "zoo:main"}
    """
PIP = "-m pip install --quiet --no-index --no-build-isolation --no-deps"


class PythonCase(Case):
    """The package `zoo`, whose rate is 100 on main."""

    def project(self, package="src/zoo", environment=None):
        self.package = package
        self.write("pyproject.toml", PYPROJECT)
        self.write(".gitignore", "__pycache__\n*.egg-info\nbuild\n.venv\n*.so\n")
        self.write("benchmarks/run.py", "import zoo\nzoo.main()\n")
        self.set_rate(100)
        self.commit()
        self.git("switch", "-c", "topic")
        environment = environment or self.root / "env"
        self.shell(f"{sys.executable} -m venv --without-pip --system-site-packages {environment}")
        self.env["PATH"] = f"{environment}/bin:{self.env['PATH']}"

    def set_rate(self, rate):
        self.write(f"{self.package}/__init__.py", f"def main():\n    print('Rate:', {rate})\n")

    def shell(self, line):
        done = subprocess.run(line, shell=True, cwd=self.new, env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def check(self, *command, code, options=()):
        return self.json("check", "--base-ref", "main", *options, "--", *command, code=code)


class EditableInstallTest(PythonCase):
    def test_a_src_layout_is_each_sides_own_to_a_console_script(self):
        self.project()
        self.shell(f"python3 {PIP} -e .")
        self.set_rate(80.0)
        report = self.check("zoo-bench", code=1)
        self.assertAlmostEqual(report["workloads"][0]["change"], -0.2)
        self.assertIn("first on PYTHONPATH: `src`", str(report["notes"]))

    def test_a_flat_layout_is_each_sides_own_in_an_environment_in_the_checkout(self):
        self.project("zoo", self.new / ".venv")
        self.shell(f"python3 {PIP} -e .")
        self.assertTrue(list(self.new.glob(".venv/lib/*/site-packages/*finder.py")))
        self.set_rate(80.0)
        self.check(".venv/bin/python", "benchmarks/run.py", code=1)

    def test_init_sets_both_sides_up(self):
        self.project(environment=self.new / ".venv")
        self.write(next(self.new.glob(".venv/lib/*/site-packages")) / "zoo.pth", f"{self.new}/src")
        self.gate("init", "--", "python3", "benchmarks/run.py")
        self.assertIn("pip install -e .", (self.new / ".github/workflows/kernelgate.yml").read_text())
        self.set_rate(80.0)
        self.assertEqual(self.result("check", code=1)["witness"], "base")

    def test_the_base_gets_a_generated_version_file_and_the_environment_that_a_script_activates(self):
        self.write("run.sh", ". .venv/bin/activate && python -c 'import zoo._version; zoo.main()'")
        self.project(environment=self.new / ".venv")
        self.write(next(self.new.glob(".venv/lib/*/site-packages")) / "zoo.pth", f"{self.new}/src")
        self.write(".git/info/exclude", "_version.py")
        self.write("src/zoo/_version.py", "version = '1'")
        self.set_rate(80.0)
        self.check("sh", "run.sh", code=1)

    def test_a_finder_that_outranks_the_search_path_is_caught(self):
        self.project()
        site = next(self.root.glob("env/lib/*/site-packages"))
        self.write(site / "first.pth", "import first")
        self.write(site / "first.py", f"""
            import importlib.machinery, sys
            class Finder:
                def find_spec(name, *more):
                    return importlib.machinery.PathFinder.find_spec(name, ["{self.new}/src"])
            sys.meta_path.insert(0, Finder)""")
        self.set_rate(80.0)
        report = self.check("python3", "benchmarks/run.py", code=3)
        self.assertIn("`src/zoo/__init__.py`", report["workloads"][0]["reason"])


class SharedEnvironmentTest(PythonCase):
    def test_an_installed_copy_serves_only_the_change_and_only_while_it_is_current(self):
        self.project()
        self.set_rate(80.0)
        self.shell(f"python3 {PIP} .")
        self.check("python3", "benchmarks/run.py", code=1)
        self.set_rate(70)
        report = self.check("python3", "benchmarks/run.py", code=3)
        self.assertIn("one installed copy", report["workloads"][0]["reason"])

    def test_an_environment_that_a_script_activates_is_asked_too(self):
        self.write("run.sh", '. "$HOME/env/bin/activate"\npython benchmarks/run.py')
        path = self.env["PATH"]
        self.project()
        self.set_rate(80.0)
        self.shell(f"python3 {PIP} .")
        self.env["PATH"] = path
        self.check("sh", "run.sh", code=1)

    def test_a_base_build_that_takes_the_environment_over_is_noticed_until_it_is_undone(self):
        self.project()
        self.shell(f"python3 {PIP} -e .")
        self.set_rate(80.0)
        self.suite("name: w, command: [zoo-bench]", top=f"base: {{build: python3 {PIP} -e .}}")
        self.assertIn("To undo that, run", self.result("check", code=3)["reason"])
        self.assertIn("To undo that, run", self.gate("baseline", "update", code=3).stderr)
        self.shell(f"python3 {PIP} -e .")
        self.gate("check", code=1)

    def test_an_extension_is_built_in_place_for_the_base(self):
        source = """
            #include <Python.h>
            static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_rate"};
            PyMODINIT_FUNC PyInit__rate(void) {
              PyObject* made = PyModule_Create(&module);
              PyModule_AddIntConstant(made, "RATE", %d);
              return made;
            }"""
        self.write("rate.c", source % 100)
        self.write("setup.py", "from setuptools import Extension, setup\n"
                   "setup(ext_modules=[Extension('zoo._rate', ['rate.c'])])")
        self.write("bench.py", "from zoo._rate import RATE\nprint('Rate:', RATE)")
        self.project()
        self.write("rate.c", source % 80)
        self.shell(f"python3 {PIP} -e .")
        self.assertIn("build_ext --inplace", str(self.check("python3", "bench.py", code=1)["notes"]))


class MakeTest(Case):
    def test_a_library_that_python_loads_is_built_for_the_base(self):
        self.write("Makefile", "libk.so: k.c\n\tg++ -xc -shared -fPIC k.c -o libk.so")
        self.write("k.c", "int rate(void) { return 100; }")
        self.write("bench.py", "import ctypes\nprint('Rate:', ctypes.CDLL('./libk.so').rate())")
        self.commit()
        self.write("k.c", "int rate(void) { return 80; }")
        subprocess.run(["make"], cwd=self.new, env=self.env, check=True, capture_output=True)
        self.gate("check", "--base-ref", "main", "--", sys.executable, "bench.py", code=1)


@unittest.skipUnless(shutil.which("cmake", path="/usr/bin"), "no /usr/bin/cmake")
class CMakeTest(Case):
    def configure(self, *arguments):
        subprocess.run(["cmake", *map(str, arguments)], cwd=self.new, env=self.env, check=True,
                       capture_output=True)

    def test_the_base_gets_the_flags_that_the_user_chose_for_a_build_type(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.22)
            project(p LANGUAGES CXX)""")
        self.configure("-B", "build", "-DCMAKE_CXX_FLAGS_RELEASE=-O2")
        self.gate("init", "--", "echo", "Rate: 1")
        build = yaml.safe_load((self.new / "kernelgate.yaml").read_text())["base"]["build"]
        self.assertTrue(build.startswith("cmake -B build -DCMAKE_CXX_FLAGS_RELEASE=-O2 && "), build)

    def test_a_build_outside_the_checkout_is_the_changes(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.22)
            project(p LANGUAGES NONE)
            configure_file(bench.in bench)""")
        self.write("bench.in", "#!/bin/sh\necho Rate: 100")
        self.commit()
        self.write("bench.in", "#!/bin/sh\necho Rate: 80")
        self.configure("-B", self.root / "outside")
        command = ["--", self.root / "outside/bench"]
        self.gate("check", "--base-ref", "main", *command, code=1)
        row = self.result("check", "--base-ref", "main", "--build", "true", *command, code=3)
        self.assertIn("one CMake build", row["reason"])

    def test_the_base_gets_the_users_options_but_not_the_changes_defaults(self):
        lists = """
            cmake_minimum_required(VERSION 3.22)
            project(p LANGUAGES NONE)
            option(BENCHMARKS "Build them" OFF)
            set(RATE %d CACHE STRING "The speed")
            if(BENCHMARKS)
              file(WRITE ${CMAKE_BINARY_DIR}/rate.txt "Rate: ${RATE}")
            endif()"""
        self.write("CMakeLists.txt", lists % 100)
        self.commit()
        self.write("CMakeLists.txt", lists % 80)
        self.configure("-B", "out/fast", "-DBENCHMARKS=ON")
        self.gate("check", "--base-ref", "main", "--", "cat", "out/fast/rate.txt", code=1)
        self.gate("init", "--", "cat", "out/fast/rate.txt")
        build = yaml.safe_load((self.new / "kernelgate.yaml").read_text())["base"]["build"]
        self.assertTrue(build.startswith("cmake -B out/fast -DBENCHMARKS=ON && "), build)
