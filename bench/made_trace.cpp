#include "made_trace.h"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "util/io/sqlite.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr uint32_t kWorkgroup = 256;

std::string json_text(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// As rocprofv3 does, it escapes nothing.
void write_csv(const MadeTrace& trace, const fs::path& file) {
  write_file(
      file.parent_path() / "1_agent_info.csv",
      "Logical_Node_Id,Agent_Type,Name,Product_Name\n0,GPU,gfx942,Made up\n1,GPU,gfx942,Made up\n");
  std::ofstream out(file);
  out << "Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,Correlation_"
         "Id,"
         "Start_Timestamp,End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,"
         "SGPR_Count,"
         "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n";
  for (const MadeDispatch& d : trace.dispatches) {
    out << fmt::format(
        "\"KERNEL_DISPATCH\",\"Agent "
        "{0}\",1,0,7,{1},{2},\"{3}\",{1},{4},{5},512,0,32,0,48,{6},1,1,{7},1,1\n",
        d.gpu, d.id, d.kernel, trace.kernels[d.kernel], d.start, d.end, kWorkgroup,
        d.workgroups * kWorkgroup);
  }
}

void write_rocpd(const MadeTrace& trace, const fs::path& file) {
  Database database(file, Database::Access::Write);
  database.execute("PRAGMA synchronous = OFF");
  database.in_transaction([&] {
    database.execute(R"(
      CREATE TABLE rocpd_info_agent_a (id INTEGER PRIMARY KEY, logical_index, name, product_name);
      INSERT INTO rocpd_info_agent_a VALUES (0, 0, 'gfx942', 'Made up'), (1, 1, 'gfx942', 'Made up');
      CREATE TABLE rocpd_info_kernel_symbol_a (id INTEGER PRIMARY KEY, display_name, kernel_name,
        arch_vgpr_count DEFAULT 32, accum_vgpr_count DEFAULT 0, sgpr_count DEFAULT 48);
      CREATE TABLE rocpd_kernel_dispatch_a (dispatch_id, kernel_id, agent_id, start, "end", grid_size_x,
        workgroup_size_x, tid DEFAULT 7, grid_size_y DEFAULT 1, grid_size_z DEFAULT 1,
        workgroup_size_y DEFAULT 1, workgroup_size_z DEFAULT 1, group_segment_size DEFAULT 512,
        private_segment_size DEFAULT 0))");
    Query symbol =
        database.query("INSERT INTO rocpd_info_kernel_symbol_a (id, display_name) VALUES (?, ?)");
    for (size_t i = 0; i < trace.kernels.size(); ++i) symbol.with(i, trace.kernels[i]).run();
    Query row = database.query(R"(
      INSERT INTO rocpd_kernel_dispatch_a (dispatch_id, kernel_id, agent_id, start, "end", grid_size_x,
        workgroup_size_x) VALUES (?, ?, ?, ?, ?, ?, ?))");
    for (const MadeDispatch& d : trace.dispatches)
      row.with(d.id, d.kernel, d.gpu, d.start, d.end, d.workgroups * kWorkgroup, kWorkgroup).run();
  });
}

void write_json(const MadeTrace& trace, const fs::path& file) {
  std::ofstream out(file);
  out << R"({"rocprofiler-sdk-tool":[{"agents":[)"
         R"({"id":{"handle":0},"logical_node_id":0,"name":"gfx942","product_name":"Made up"},)"
         R"({"id":{"handle":1},"logical_node_id":1,"name":"gfx942","product_name":"Made up"}],)"
         R"("kernel_symbols":[)";
  for (size_t i = 0; i < trace.kernels.size(); ++i) {
    out << fmt::format(R"({}{{"kernel_id":{},"formatted_kernel_name":{},"arch_vgpr_count":32,)"
                       R"("accum_vgpr_count":0,"sgpr_count":48}})",
                       i == 0 ? "" : ",", i, json_text(trace.kernels[i]));
  }
  out << R"(],"buffer_records":{"kernel_dispatch":[)";
  for (const MadeDispatch& d : trace.dispatches) {
    out << fmt::format(
        R"({0}{{"size":184,"kind":11,"operation":2,"thread_id":7,)"
        R"("correlation_id":{{"internal":{1},"external":0}},"start_timestamp":{2},"end_timestamp":{3},)"
        R"("dispatch_info":{{"size":72,"agent_id":{{"handle":{4}}},"queue_id":{{"handle":1}},)"
        R"("kernel_id":{5},"dispatch_id":{1},"private_segment_size":0,"group_segment_size":512,)"
        R"("workgroup_size":{{"x":{6},"y":1,"z":1}},"grid_size":{{"x":{7},"y":1,"z":1}}}},)"
        R"("stream_id":{{"handle":0}}}})",
        &d == trace.dispatches.data() ? "" : ",", d.id, d.start, d.end, d.gpu, d.kernel, kWorkgroup,
        d.workgroups * kWorkgroup);
  }
  out << "]}}]}";
}

/// PyTorch's, with an operator, a launch and two flow events for each kernel.
void write_chrome(const MadeTrace& trace, const fs::path& file) {
  constexpr std::string_view kEvents = R"(
  {{
    "ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 1, "tid": 7,
    "ts": {1}, "dur": 2.500,
    "args": {{"External id": {0}, "Input type": ["float", "float"], "Input Dims": [[64, 512], [512, 1000]]}}
  }},
  {{
    "ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 1, "tid": 7,
    "ts": {1}, "dur": 1.250,
    "args": {{"External id": {0}, "cid": 69, "correlation": {0}}}
  }},
  {{"ph": "s", "id": {0}, "pid": 1, "tid": 7, "ts": {1}, "cat": "ac2g", "name": "ac2g"}},
  {{
    "ph": "X", "cat": "kernel", "name": {3}, "pid": {4}, "tid": 0,
    "ts": {1}, "dur": {2},
    "args": {{"External id": {0}, "device": {4}, "stream": 0, "correlation": {0},
      "grid": [{5}, 1, 1], "block": [{6}, 1, 1]}}
  }},
  {{"ph": "f", "id": {0}, "pid": {4}, "tid": 0, "ts": {1}, "cat": "ac2g", "name": "ac2g", "bp": "e"}},)";
  const auto microseconds = [](int64_t ns) {
    return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
  };
  std::ofstream out(file);
  out << R"({"traceEvents": [)";
  for (const MadeDispatch& d : trace.dispatches) {
    out << fmt::format(kEvents, d.id, microseconds(d.start), microseconds(d.end - d.start),
                       json_text(trace.kernels[d.kernel]), d.gpu, d.workgroups, kWorkgroup);
  }
  out << R"({"name": "Record Window End", "ph": "i"}]})";
}

}  // namespace

MadeTrace made_model(size_t dispatches) {
  constexpr uint32_t kKernels = 300;
  std::mt19937 random(1);  // NOLINT(cert-msc*): the same trace every time.
  MadeTrace trace;
  std::vector<double> weights;
  for (uint32_t i = 0; i < kKernels; ++i) {
    std::string name = fmt::format("void made::kernel_{}<int", i);
    for (const size_t length = 30 + random() % 540; name.size() < length;) name += ", Tile<4, 64>";
    trace.kernels.push_back(name + ">(int, int)");
    weights.push_back(1.0 / (i + 1));
  }
  std::discrete_distribution<uint32_t> pick(weights.begin(), weights.end());
  std::lognormal_distribution<double> noise(0, 0.05);
  int64_t now = int64_t{1} << 53U;
  for (uint32_t id = 1; id <= dispatches; ++id) {
    const uint32_t kernel = pick(random);
    const int64_t ns = std::llround((5000 + 500 * (kernel * 37 % 101)) * noise(random));
    trace.dispatches.push_back({id, kernel, 0, kernel + 1, now, now + ns});
    now += ns + 3000;
  }
  return trace;
}

fs::path write_capture(const MadeTrace& trace, MadeFormat format, const fs::path& folder) {
  constexpr std::array kFiles{"1_kernel_trace.csv", "1_results.db", "1_results.json", "trace.json"};
  constexpr std::array kWriters{write_csv, write_rocpd, write_json, write_chrome};
  fs::path file = folder / kFiles.at(static_cast<size_t>(format));
  kWriters.at(static_cast<size_t>(format))(trace, file);
  return file;
}

}  // namespace kernelgate
