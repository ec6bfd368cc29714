// llama-bench's `-o json` and `-o jsonl`. Its rows have no name, so names are made of settings.

#include <array>
#include <set>

#include "capture/format.h"
#include "capture/parsing/json_records.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// A setting that differs between the rows of a file becomes part of the rows' names.
constexpr std::array kSweptSettings{
    "model_filename", "n_batch",       "n_ubatch",     "n_threads",
    "n_gpu_layers",   "n_cpu_moe",     "type_k",       "type_v",
    "flash_attn",     "split_mode",    "tensor_split", "main_gpu",
    "devices",        "no_kv_offload", "use_mmap",     "embeddings",
    "model_size",     "no_op_offload", "no_host",      "use_direct_io",
    "poll",           "cpu_mask",      "cpu_strict",   "tensor_buft_overrides"};

struct LlamaRow {
  std::string test;
  std::vector<std::string> settings;
  std::vector<double> rates;
};

void declare_llama_rows(JsonRecords& records, std::vector<LlamaRow>& rows) {
  std::vector<const JsonField*> settings;
  for (const char* key : kSweptSettings) settings.push_back(records.field(key));
  records.each([&rows, settings, model = records.field("model_type"),
                prompt = records.field("n_prompt"), generated = records.field("n_gen"),
                depth = records.field("n_depth"), samples = records.field("samples_ts[]"),
                mean = records.field("avg_ts")] {
    if (!prompt->present() && !mean->present()) return;  // The list around the rows.
    LlamaRow& row = rows.emplace_back(LlamaRow{valid_utf8(model->text()) + " "});
    if (prompt->integer() > 0) row.test += "pp" + prompt->string();
    if (generated->integer() > 0)
      row.test += (prompt->integer() > 0 ? "+tg" : "tg") + generated->string();
    if (depth->optional_integer() > 0U) row.test += " @ d" + depth->string();
    for (const JsonField* setting : settings) row.settings.push_back(valid_utf8(setting->text()));
    // The model's folder is dropped, since it may differ between runners.
    row.settings.front() = fs::path(row.settings.front()).filename();
    for (const auto& text : mean->present() ? mean->texts() : samples->texts())
      row.rates.push_back(parse_number(text).value_or(0));
  });
}

void read_llama_bench(const fs::path& path, TraceBuilder& builder) {
  std::vector<LlamaRow> rows;
  JsonRecords layout;
  declare_llama_rows(layout.records("[]"), rows);
  declare_llama_rows(layout, rows);
  layout.read(path);
  std::map<std::string, std::set<std::vector<std::string>>> by_test;
  for (const LlamaRow& row : rows) {
    if (!by_test[row.test].insert(row.settings).second) {
      throw Error("{}: two rows are '{}' with the same settings; give each run a file of its own",
                  path.string(), row.test);
    }
  }
  for (const LlamaRow& row : rows) {
    std::string name = row.test;
    for (size_t i = 0; i < kSweptSettings.size(); ++i) {
      const auto differs = [&](const auto& other) { return other[i] != row.settings[i]; };
      if (std::ranges::any_of(by_test.at(row.test), differs))
        name += fmt::format(" {}={}", kSweptSettings.at(i), row.settings[i]);
    }
    ResultRow& result = builder.row({name, "tokens/s", Better::Higher});
    if (row.rates.empty() || std::ranges::min(row.rates) <= 0) {
      result.loss = {true, "its rate is not a number above zero"};
    } else {
      result.values.insert(result.values.end(), row.rates.begin(), row.rates.end());
    }
  }
}

}  // namespace

std::vector<Format> llama_bench_formats() {
  return {{"llama-bench's results", Role::Results,
           [](const FileHead& head) {
             return head.has_json_key("n_prompt") && head.has_json_key("model_type");
           },
           read_llama_bench, Naming::ByStem}};
}

}  // namespace kernelgate
