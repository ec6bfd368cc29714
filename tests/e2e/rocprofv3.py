#!/usr/bin/env python3
"""A stand-in for rocprofv3. It takes the command lines of the ROCm version in $STAND_IN_ROCM, runs
the application, and then writes the capture that gpu.json in $STAND_IN_FOLDER or . describes:

  kernels, iterations, regions   as captures.loop takes them
  replay                         a folder of real files to hand out instead
  fault                          hang, crash, nothing, half, half-at-row or child
  nodes                          the GPU nodes of ranks that each see only their own

With $STAND_IN_BROKEN it answers --help, but no application starts, as when a library that the real
one preloads lacks a dependency.

It logs among the application's output as the real one does. From 7.0 on that includes timers, and
the lines of a signal handler that waits for the application's children.

Beside a ./server.json it becomes the application, as the real one does, and each of the
application's processes writes its own capture; see server.py.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import captures

ROCM = os.environ.get("STAND_IN_ROCM", "7.0")
GPU_FILE = Path(os.environ.get("STAND_IN_FOLDER", "."), "gpu.json")
TRACES = ["kernel", "marker", "memory-copy", "hip"] + (["runtime"] if ROCM >= "6.4" else [])


def log(place, text):
    print(f"W20260101 00:00:00.000000 140000000000000 {place}] {text}", file=sys.stderr, flush=True)


def log_signal(number, children):
    if ROCM >= "7":
        handler = "[PPID=1][PID=2][TID=2][rocprofv3_error_signal_handler] rocprofv3"
        log("tool.cpp:2784", f"{handler} caught signal {number}...")
        log("tool.cpp:2807", f"{handler} will wait for {children} children to exit")


def run(application, environment):
    """The real handlers live in the application, so a signal for either is logged."""
    def end(number, *_):
        log_signal(number, 0)
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    signal.signal(signal.SIGTERM, end)
    status = subprocess.call(application, env=environment)
    if -status in (signal.SIGABRT, signal.SIGTERM):
        end(-status)
    return status


def truth(text):
    if text.lower() not in ("yes", "no", "true", "false", "on", "off", "1", "0"):
        raise SystemExit(f"ValueError: invalid truth value {text} (type=str)")
    return text.lower() in ("yes", "true", "on", "1")


def parser():
    result = argparse.ArgumentParser(prog="rocprofv3", allow_abbrev=ROCM < "7")

    def switch(name):
        how = {"nargs": "?", "const": True, "type": truth}
        result.add_argument(name, **(how if ROCM >= "6.4" else {"action": "store_true"}))

    for name in [f"--{trace}-trace" for trace in TRACES] + ["--stats"]:
        switch(name)
    formats = ["csv", "json", "pftrace"] + ["otf2"] * (ROCM >= "6.4") + ["rocpd"] * (ROCM >= "7")
    result.add_argument("--output-format", nargs="+", choices=formats,
                        default=["rocpd" if ROCM >= "7" else "csv"])
    result.add_argument("-d", "--output-directory", default=".")
    result.add_argument("-o", "--output-file", default="%pid%")
    result.add_argument("-i", "--input")
    if ROCM >= "6.4":
        result.add_argument("--pmc", nargs="*")
        result.add_argument("--kernel-include-regex")
        switch("--pc-sampling-beta-enabled")
        result.add_argument("--pc-sampling-method", choices=["host_trap", "stochastic"])
        result.add_argument("--pc-sampling-unit", choices=["time", "cycles", "instructions"])
        result.add_argument("--pc-sampling-interval", type=int)
    if ROCM >= "7":
        result.add_argument("--version", action="store_true")
        switch("--att")
        switch("--disable-signal-handlers")
    return result


def check(options, application):
    sampling = [options.get(f"pc_sampling_{name}") for name in ("method", "unit", "interval")]
    traced = any(options[trace.replace("-", "_") + "_trace"] for trace in TRACES)
    faults = {
        "No application provided": not application,
        "No tracing options were enabled for --stats option.":
            ROCM >= "6.4" and options["stats"] and not traced,
        "All three PC sampling configurations need to be set": any(sampling) and not all(sampling),
        "PC sampling unavailable. The feature is implicitly disabled.":
            any(sampling) and not options["pc_sampling_beta_enabled"],
        "rocprof-trace-decoder library path not found in ['/opt/rocm/lib']":
            options.get("att") and "STAND_IN_DECODER" not in os.environ,
    }
    for message, applies in faults.items():
        if applies:
            sys.exit(f"Fatal error: {message}")


def write_probes(options, trace, prefix):
    """Each figure is the kernel's duration, so that tests can tell the sides apart."""
    counters = options.get("pmc") or []
    if options["input"]:
        counters = Path(options["input"]).read_text().split()[1:]
    if counters:
        captures.write_table(
            f"{prefix}_counter_collection.csv",
            "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value",
            [[n, d.name, counter, d.end - d.start]
             for n, d in enumerate(trace.dispatches, 1) for counter in counters])
    if options.get("att"):
        first = trace.dispatches[0]
        captures.write_table(
            Path(prefix).with_name("stats_ui_output_agent_1_dispatch_1.csv"),
            "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source",
            [[1, 256, "; " + first.name, 0, 0, 0, 0, first.name],
             [1, 256, "s_waitcnt vmcnt(0)", 4, first.end - first.start, 9, 0, "k.cpp:3"]])
    if options["hip_trace"]:
        trace.calls = [captures.Span("hipLaunchKernel", d.start, d.end) for d in trace.dispatches]


def write_capture(options, gpu, prefix):
    if "replay" in gpu:
        shutil.copytree(gpu["replay"], Path(prefix).parent, dirs_exist_ok=True)
        return
    trace = captures.loop(gpu["kernels"], gpu.get("iterations", 6), regions=gpu.get("regions"),
                          arch=gpu.get("arch", "gfx942"))
    write_probes(options, trace, prefix)
    if not options["kernel_trace"]:
        return
    for node in gpu.get("nodes", []):
        captures.write_csv(trace, f"{prefix}{node}", ROCM, options["stats"])
        captures.write_table(f"{prefix}{node}_agent_info.csv",
                             "Node_Id,Logical_Node_Id,Agent_Type,Name", [[node, 2, "GPU", trace.arch]])
    if "csv" in options["output_format"] and "nodes" not in gpu:
        captures.write_csv(trace, prefix, ROCM, options["stats"])
    if "rocpd" in options["output_format"]:
        captures.write_rocpd(trace, prefix)
    if "json" in options["output_format"]:
        process = captures.json_process(trace)
        if options.get("pc_sampling_method"):
            sample = {"pc": {"code_object_id": 1, "code_object_offset": 16}, "dispatch_id": 1}
            process["buffer_records"]["pc_sample_host_trap"] = [{"record": sample, "inst_index": 0}]
            process["strings"]["pc_sample_instructions"] = ["s_endpgm"]
        captures.write_json(process, prefix)


def main(arguments):
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, application = vars(parser().parse_args(arguments[:split])), arguments[split + 1:]
    if options.get("version"):
        print(f"{'version':>20}: 1.0.0\n{'rocm_version':>20}: {ROCM}.0")
        return 0
    check(options, application)
    if "STAND_IN_BROKEN" in os.environ:
        sys.exit(f"{application[0]}: error while loading shared libraries: libdw.so.1: "
                 "cannot open shared object file: No such file or directory")
    if application == ["true"] and not GPU_FILE.exists():
        return 0
    with open("profiler.log", "a") as calls:
        print(json.dumps({"arguments": arguments, "environment": dict(os.environ)}), file=calls)
    print("E20260101 00:00:00.000000 1 output_stream.cpp:1] Opened result file", file=sys.stderr)
    prefix = os.path.join(options["output_directory"], options["output_file"])
    prefix = prefix.replace("%hostname%", "host")
    environment = {**os.environ, "STAND_IN_PROFILING": prefix}
    if Path("server.json").exists():
        os.execvpe(application[0], application, environment)
    status = run(application, environment)

    gpu = json.loads(GPU_FILE.read_text())
    fault = gpu.get("fault")
    if fault in ("hang", "child"):
        child = subprocess.Popen(["sleep", "600"], start_new_session=fault == "child")
        Path("child.pid").write_text(str(child.pid))
    if fault == "hang":
        log_signal(signal.SIGTERM.value, 1)
        time.sleep(600)
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    prefix = prefix.replace("%pid%", str(os.getpid()))
    if fault != "nothing":
        write_capture(options, gpu, prefix)
    if fault in ("half", "half-at-row"):
        file = Path(f"{prefix}_kernel_trace.csv")
        text = file.read_text()
        end = text.index("\n", len(text) // 2)
        file.write_text(text[:end + 1 if fault == "half-at-row" else end - 25])
    if ROCM >= "7":
        log("simple_timer.cpp:55", "[rocprofv3] tool finalization ::     0.079000 sec")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
