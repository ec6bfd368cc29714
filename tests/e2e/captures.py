"""Writes made-up traces in rocprofv3's three formats."""

import json
import os
import sqlite3
import sys
from dataclasses import dataclass, field
from pathlib import Path

RESOURCE_COLUMNS = {
    "6": "Private_Segment_Size,Group_Segment_Size",
    "7": "LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count",
}
ID_COLUMNS = {"6.2": "", "6.4": "Thread_Id,Dispatch_Id,", "7.0": "Stream_Id,Thread_Id,Dispatch_Id,"}


@dataclass
class Dispatch:
    name: str
    start: int
    end: int
    grid: int = 1024
    scratch: int = 0
    correlation: int = 0
    agent: int = 2


@dataclass
class Span:
    name: str
    start: int
    end: int
    correlation: int = 0


@dataclass
class Trace:
    dispatches: list = field(default_factory=list)
    ranges: list = field(default_factory=list)
    copies: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    arch: str = "gfx942"


def loop(kernels, iterations=6, gap=100, regions=None, arch="gfx942"):
    """`kernels` lists one iteration, as (name, ns) or (name, ns, {field: value}).

    `regions` maps a kernel to the name of a range around its launch.
    """
    trace, now = Trace(arch=arch), 2**54
    for iteration in range(iterations):
        for name, ns, *extra in kernels:
            number = len(trace.dispatches) + 1
            fields = {"correlation": number, **dict(*extra)}
            trace.dispatches.append(Dispatch(name, now, now + int(ns), **fields))
            if name in (regions or {}):
                label = regions[name].format(iteration)
                trace.ranges.append(Span(label, now - 10, now + int(ns) + 10, number))
            now += int(ns) + gap
    return trace


def write_table(path, header, rows):
    """Quotes texts and escapes nothing, as the profiler does."""
    def line(cells):
        return ",".join(f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in cells)
    Path(path).write_text("".join(line(row) + "\n" for row in [header.split(","), *rows]))


def write_csv(trace, prefix, rocm="7.0", stats=False):
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, d in enumerate(trace.dispatches, 1):
        ids = {"6.2": [], "6.4": [7, number], "7.0": [0, 7, number]}[rocm]
        resources = [512, d.scratch, 32, 0, 48] if rocm == "7.0" else [d.scratch, 512]
        agent = f"Agent {d.agent}" if rocm == "7.0" else d.agent
        rows.append(["KERNEL_DISPATCH", agent, 1, *ids, 1, d.name, d.correlation, d.start, d.end,
                     *resources, 256, 1, 1, d.grid, 1, 1])
    write_table(
        f"{prefix}_kernel_trace.csv",
        f"Kind,Agent_Id,Queue_Id,{ID_COLUMNS[rocm]}Kernel_Id,Kernel_Name,Correlation_Id,"
        f"Start_Timestamp,End_Timestamp,{RESOURCE_COLUMNS[rocm[0]]},Workgroup_Size_X,"
        "Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z", rows[::-1])
    write_table(f"{prefix}_agent_info.csv", "Node_Id,Logical_Node_Id,Agent_Type,Name,Product_Name",
                [[0, 0, "CPU", "Host", "Host"], [1, 1, "GPU", "gfx1100", "Idle"],
                 [2, 2, "GPU", trace.arch, "Test GPU"], [3, 3, "GPU", trace.arch, "Test GPU"]])
    for suffix, domain, spans in [("marker", "MARKER_CORE_RANGE_API", trace.ranges),
                                  ("hip", "HIP_RUNTIME_API", trace.calls)]:
        if spans:
            write_table(
                f"{prefix}_{suffix}_api_trace.csv",
                "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp",
                [[domain, s.name, 7, 7, s.correlation, s.start, s.end] for s in spans])
    if trace.copies:
        write_table(f"{prefix}_memory_copy_trace.csv",
                    "Kind,Direction,Correlation_Id,Start_Timestamp,End_Timestamp",
                    [["MEMORY_COPY", "MEMORY_COPY_HOST_TO_DEVICE", s.correlation, s.start, s.end]
                     for s in trace.copies])
    if stats:
        times = {}
        for d in trace.dispatches:
            times.setdefault(d.name, []).append(d.end - d.start)
        write_table(f"{prefix}_kernel_stats.csv", "Name,Calls,TotalDurationNs,MinNs,MaxNs",
                    [[name, len(ns), sum(ns), min(ns), max(ns)] for name, ns in times.items()])


def kernel_ids(trace):
    return {name: i for i, name in enumerate(dict.fromkeys(d.name for d in trace.dispatches), 1)}


def json_process(trace):
    def event(e, **more):
        return {"start_timestamp": e.start, "end_timestamp": e.end, "thread_id": 7,
                "correlation_id": {"internal": e.correlation}, **more}

    ids = kernel_ids(trace)
    return {
        "agents": [{"id": {"handle": 900 + n}, "logical_node_id": n, "name": trace.arch,
                    "product_name": "Test GPU"} for n in (2, 3)],
        "buffer_records": {
            "kernel_dispatch": [event(d, dispatch_info={
                "agent_id": {"handle": 900 + d.agent}, "kernel_id": ids[d.name], "dispatch_id": n,
                "private_segment_size": d.scratch, "group_segment_size": 512,
                "workgroup_size": {"x": 256, "y": 1, "z": 1},
                "grid_size": {"x": d.grid, "y": 1, "z": 1},
            }) for n, d in enumerate(trace.dispatches, 1)],
            "marker_api": [event(r, kind=0, operation=0) for r in trace.ranges],
            "memory_copy": [event(c) for c in trace.copies],
        },
        "kernel_symbols": [{"kernel_id": i, "formatted_kernel_name": name, "arch_vgpr_count": 32,
                            "accum_vgpr_count": 0, "sgpr_count": 48} for name, i in ids.items()],
        "strings": {
            "buffer_records": [{"kind": "MARKER_CORE_RANGE_API", "operations": ["push"]}],
            "marker_api": [{"key": r.correlation, "value": r.name} for r in trace.ranges],
        },
    }


def write_json(process, prefix):
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    Path(f"{prefix}_results.json").write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))


def write_rocpd(trace, prefix, counters=()):
    """`counters` are (dispatch number, name, value)."""
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(f"{prefix}_results.db")
    ids, events = kernel_ids(trace), []

    def table(name, columns, rows):
        database.execute(f"CREATE TABLE rocpd_{name}_a1 ({columns})")
        marks = ",".join("?" * len(columns.split(",")))
        database.executemany(f"INSERT INTO rocpd_{name}_a1 VALUES ({marks})", rows)

    def event(e, message=None):
        events.append((len(events) + 1, 1, e.correlation, json.dumps({"message": message})))
        return e.start, e.end, 7, len(events)

    table("kernel_dispatch",
          'start, "end", tid, event_id, dispatch_id, kernel_id, agent_id, grid_size_x, grid_size_y,'
          "grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, group_segment_size,"
          "private_segment_size",
          [(*event(d), n, ids[d.name], d.agent, d.grid, 1, 1, 256, 1, 1, 512, d.scratch)
           for n, d in enumerate(trace.dispatches, 1)])
    table("region", 'start, "end", tid, event_id, name_id',
          [(*event(r, r.name), 2) for r in trace.ranges])
    table("memory_copy", 'start, "end", tid, event_id', [event(c) for c in trace.copies])
    table("event", "id, category_id, stack_id, extdata", events)
    table("info_process", "id, command, environment, extdata",
          [(1, " ".join(sys.argv), json.dumps(dict(os.environ)), "{}")])
    table("string", "id, string", [(1, "MARKER_CORE_RANGE_API"), (2, "roctxThreadRangeA")])
    table("info_agent", "id, logical_index, name, product_name",
          [(n, n, trace.arch, "Test GPU") for n in (2, 3)])
    table("info_kernel_symbol",
          "id, display_name, kernel_name, arch_vgpr_count, accum_vgpr_count, sgpr_count",
          [(i, name, name + ".kd", 32, 0, 48) for name, i in ids.items()])
    table("info_pmc", "id, name", [(i, name) for i, (_, name, _) in enumerate(counters)])
    table("pmc_event", "event_id, pmc_id, value",
          [(number, i, value) for i, (number, _, value) in enumerate(counters)])
    database.commit()
    database.close()
