// llama-bench's table, CSV, JSON and JSON lines. Its rows have no name, so names are made of
// settings.

#include <algorithm>
#include <filesystem>

#include "capture/results/tables.h"
#include "capture/results/tools.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

const std::vector<std::string>& llama_settings() {
  static const std::vector<std::string> kSettings{
      "model_filename", "n_batch",       "n_ubatch",     "n_threads",
      "n_gpu_layers",   "n_cpu_moe",     "type_k",       "type_v",
      "flash_attn",     "split_mode",    "tensor_split", "main_gpu",
      "devices",        "no_kv_offload", "use_mmap",     "embeddings",
      "model_size",     "no_op_offload", "no_host",      "use_direct_io",
      "poll",           "cpu_mask",      "cpu_strict",   "tensor_buft_overrides"};
  return kSettings;
}

/// The row's cells under the names that the JSON has for them.
StringMap llama_fields(const TextTable& table, const TextTable::Row& row) {
  static const StringMap kNames{
      {"model", "model_type"}, {"t/s", "avg_ts"},        {"threads", "n_threads"},
      {"ngl", "n_gpu_layers"}, {"fa", "flash_attn"},     {"sm", "split_mode"},
      {"ts", "tensor_split"},  {"dev", "devices"},       {"nkvo", "no_kv_offload"},
      {"mmap", "use_mmap"},    {"embd", "embeddings"},   {"nopo", "no_op_offload"},
      {"noh", "no_host"},      {"dio", "use_direct_io"}, {"ot", "tensor_buft_overrides"}};
  StringMap fields;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const std::string& cell = row.cells[i];
    fields[value_in(kNames, table.titles[i], table.titles[i])] = cell == "true"    ? "1"
                                                                 : cell == "false" ? "0"
                                                                                   : cell;
  }
  return fields;
}

std::string llama_test(const StringMap& fields) {
  if (fields.contains("test"))
    return replace_all(replace_all(fields.at("test"), "pp ", "pp"), "tg ", "tg");
  const auto part = [&](const char* prefix, const char* field) {
    const std::string count = value_in(fields, field, "0");
    return count == "0" ? "" : prefix + count;
  };
  const std::string prompt = part("pp", "n_prompt");
  return prompt + part(prompt.empty() ? "tg" : "+tg", "n_gen") + part(" @ d", "n_depth");
}

Rows read_llama_bench(const ResultText& text) {
  const auto rate_column = [](const Cells& titles) {
    const auto rate = std::ranges::find_if(
        titles, [](const auto& title) { return title == "t/s" || title == "avg_ts"; });
    return std::vector<size_t>(rate == titles.end() ? 0 : 1,
                               static_cast<size_t>(rate - titles.begin()));
  };
  Rows rows;
  for (const TextTable& table : find_tables(text, rate_column)) {
    for (const TextTable::Row& row : table.rows) {
      StringMap fields = llama_fields(table, row);
      // The model's folder may differ between runners.
      fields["model_filename"] = std::filesystem::path(fields["model_filename"]).filename();
      Metric metric{fields["model_type"] + " " + llama_test(fields), "tokens/s", Better::Higher};
      for (const std::string& key : llama_settings()) {
        if (!fields[key].empty()) metric.settings[key] = fields[key];
      }
      if (const std::string backend = fields["backend"] + fields["backends"]; !backend.empty())
        metric.settings["backend"] = backend;
      if (!fields["gpu_info"].empty()) metric.settings[kGpuSetting] = fields["gpu_info"];
      rows.push_back(
          row_with(std::move(metric),
                   parse_number(cell_figure(fields["avg_ts"]).value_or(CellFigure{}).number)));
    }
  }
  name_by_settings(rows, llama_settings());
  return rows;
}

}  // namespace

KnownTool llama_bench() {
  return {"llama-bench's results",
          R"re("model_type"(?s:.*)"n_prompt"|"n_prompt"(?s:.*)"model_type"|)re"
          R"(,model_type,.*,n_prompt,|\| *model *\|.*\| *test *\| *t/s *\|)",
          read_llama_bench};
}

}  // namespace kernelgate
