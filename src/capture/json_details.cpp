// Counters and PC samples in rocprofv3's JSON output.

#include <utility>

#include "capture/detail_builder.h"
#include "capture/json_records.h"
#include "model/kernel_name.h"
#include "util/error.h"
#include "util/numbers.h"

namespace kernelgate {
namespace {

class JsonDetails {
 public:
  void add_code_object(const JsonRecord& record) {
    load_deltas_[record.integer("code_object_id")] =
        record.optional_integer("load_delta").value_or(0);
  }

  void add_symbol(const JsonRecord& record) {
    const auto formatted = record.text("formatted_kernel_name");
    symbols_[record.integer("kernel_id")] = {
        std::string(formatted.empty() ? record.text("kernel_name") : formatted),
        record.optional_integer("code_object_id").value_or(0),
        record.optional_integer("kernel_address.handle")};
  }

  void add_dispatch(const JsonRecord& record) {
    kernel_ids_[record.integer("dispatch_info.dispatch_id")] =
        record.integer("dispatch_info.kernel_id");
  }

  void add_counter_name(const JsonRecord& record) {
    counter_names_[std::string(record.text("id.handle"))] = record.text("name");
  }

  void add_counters(const JsonRecord& record) {
    const auto ids = record.texts("records[].counter_id.handle");
    const auto values = record.texts("records[].value");
    if (ids.size() != values.size()) throw Error("a counter record lacks its id or its value");
    const auto time = [&](const char* path) { return record.optional_integer(path).value_or(0); };
    Counted& counted =
        counted_.emplace_back(Counted{record.integer("dispatch_data.dispatch_info.kernel_id"),
                                      record.integer("dispatch_data.dispatch_info.dispatch_id"),
                                      static_cast<int64_t>(time("dispatch_data.end_timestamp") -
                                                           time("dispatch_data.start_timestamp"))});
    for (size_t i = 0; i < ids.size(); ++i)
      counted.sums[std::string(ids[i])] += parse_number(values[i]).value_or(0);
  }

  void add_sample(const JsonRecord& record) {
    const auto issued = record.text("record.wave_issued");
    const bool stalled = issued == "0" || issued == "false";
    ++samples_[{record.integer("record.pc.code_object_id"),
                record.integer("record.pc.code_object_offset"),
                parse_unsigned(record.text("inst_index")),
                record.optional_integer("record.dispatch_id").value_or(0),
                std::string(stalled ? record.text("record.snapshot.stall_reason") : "")}];
  }

  void add_instruction(const JsonRecord& record) { instructions_.emplace_back(record.text("")); }
  void add_comment(const JsonRecord& record) { comments_.emplace_back(record.text("")); }

  void finish(DetailBuilder& details) {
    details.begin_process();
    for (const Counted& counted : counted_) {
      const std::string kernel = normalize_kernel_name(symbols_[counted.kernel].name);
      for (const auto& [id, sum] : counted.sums) {
        details.add_counter(kernel, counted.dispatch,
                            counter_names_.try_emplace(id, "counter " + id).first->second, sum,
                            counted.ns);
      }
    }
    for (const auto& [id, symbol] : symbols_) {
      if (symbol.address)
        entries_[{symbol.code_object, *symbol.address - load_deltas_[symbol.code_object]}] = id;
    }
    for (const auto& [place, count] : samples_) {
      const auto text = [index = place.index](const std::vector<std::string>& table) {
        return index && *index < table.size() ? table[*index] : "";
      };
      details.add_sample(normalize_kernel_name(kernel_at(place)),
                         {place.code_object, place.offset, text(instructions_), text(comments_)},
                         place.stall_reason, count);
    }
  }

 private:
  struct Symbol {
    std::string name;
    uint64_t code_object = 0;
    std::optional<uint64_t> address;
  };
  struct Counted {
    uint64_t kernel;
    uint64_t dispatch;
    int64_t ns;
    std::map<std::string, double> sums;
  };
  struct Place {
    uint64_t code_object;
    uint64_t offset;
    std::optional<uint64_t> index;
    uint64_t dispatch;
    std::string stall_reason;

    auto operator<=>(const Place&) const = default;
  };

  /// By its dispatch; else the last kernel that starts before it in the same code object. Never by
  /// address: JAX and torch.compile load new code where old code was.
  std::string kernel_at(const Place& place) {
    if (const auto known = kernel_ids_.find(place.dispatch); known != kernel_ids_.end())
      return symbols_[known->second].name;
    auto entry = entries_.upper_bound({place.code_object, place.offset});
    if (entry == entries_.begin() || (--entry)->first.first != place.code_object) return "";
    return symbols_[entry->second].name;
  }

  std::map<uint64_t, uint64_t> load_deltas_;
  std::map<uint64_t, Symbol> symbols_;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t>
      entries_;                              ///< Kernel ids by code object and offset.
  std::map<uint64_t, uint64_t> kernel_ids_;  ///< By dispatch.
  std::map<std::string, std::string> counter_names_;
  std::vector<Counted> counted_;
  std::map<Place, int64_t> samples_;
  std::vector<std::string> instructions_;
  std::vector<std::string> comments_;
};

}  // namespace

void read_json_details(const fs::path& path, DetailBuilder& details) {
  const std::string root = "rocprofiler-sdk-tool[]";
  JsonDetails process;
  JsonHandlers handlers;
  const auto on = [&](const char* array, void (JsonDetails::*add)(const JsonRecord&)) {
    handlers.records[fmt::format("{}.{}[]", root, array)] =
        [&process, add](const JsonRecord& record) { (process.*add)(record); };
  };
  on("code_objects", &JsonDetails::add_code_object);
  on("kernel_symbols", &JsonDetails::add_symbol);
  on("counters", &JsonDetails::add_counter_name);
  on("strings.pc_sample_instructions", &JsonDetails::add_instruction);
  on("strings.pc_sample_comments", &JsonDetails::add_comment);
  on("callback_records.counter_collection", &JsonDetails::add_counters);
  on("buffer_records.kernel_dispatch", &JsonDetails::add_dispatch);
  on("buffer_records.pc_sample_host_trap", &JsonDetails::add_sample);
  on("buffer_records.pc_sample_stochastic", &JsonDetails::add_sample);
  handlers.ends[root] = [&] { std::exchange(process, {}).finish(details); };
  read_json_records(path, handlers);
}

}  // namespace kernelgate
