// Counters and PC samples in rocprofv3's JSON output.

#include <utility>

#include "capture/builder.h"
#include "capture/parsing/json_records.h"
#include "capture/probes/probe_builder.h"
#include "model/kernel_name.h"
#include "util/error.h"
#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

class JsonProbes {
 public:
  void declare(JsonRecords& tool, ProbeBuilder& probes) {
    JsonRecords& objects = tool.records("code_objects[]");
    objects.each([this, id = objects.field("code_object_id"), delta = objects.field("load_delta")] {
      load_deltas_[id->integer()] = delta->optional_integer().value_or(0);
    });
    JsonRecords& symbols = tool.records("kernel_symbols[]");
    symbols.each([this, id = symbols.field("kernel_id"),
                  formatted = symbols.field("formatted_kernel_name"),
                  raw = symbols.field("kernel_name"), object = symbols.field("code_object_id"),
                  address = symbols.field("kernel_address.handle")] {
      symbols_[id->integer()] = {(formatted->text().empty() ? raw : formatted)->string(),
                                 object->optional_integer().value_or(0),
                                 address->optional_integer()};
    });
    JsonRecords& dispatches = tool.records("buffer_records.kernel_dispatch[]");
    dispatches.each([this, id = dispatches.field("dispatch_info.dispatch_id"),
                     kernel = dispatches.field("dispatch_info.kernel_id")] {
      kernel_ids_[id->integer()] = kernel->integer();
    });
    JsonRecords& counters = tool.records("counters[]");
    counters.each([this, id = counters.field("id.handle"), name = counters.field("name")] {
      counter_names_[id->string()] = name->text();
    });
    JsonRecords& instructions = tool.records("strings.pc_sample_instructions[]");
    instructions.each(
        [this, text = instructions.field("")] { instructions_.push_back(text->string()); });
    JsonRecords& comments = tool.records("strings.pc_sample_comments[]");
    comments.each([this, text = comments.field("")] { comments_.push_back(text->string()); });
    declare_counters(tool.records("callback_records.counter_collection[]"));
    declare_samples(tool.records("buffer_records.pc_sample_host_trap[]"));
    declare_samples(tool.records("buffer_records.pc_sample_stochastic[]"));
    tool.each([this, &probes] { std::exchange(*this, {}).finish(probes); });
  }

 private:
  void declare_counters(JsonRecords& records) {
    records.each([this, id_field = records.field("records[].counter_id.handle"),
                  value_field = records.field("records[].value"),
                  kernel = records.field("dispatch_data.dispatch_info.kernel_id"),
                  dispatch = records.field("dispatch_data.dispatch_info.dispatch_id"),
                  start = records.field("dispatch_data.start_timestamp"),
                  end = records.field("dispatch_data.end_timestamp")] {
      const auto ids = id_field->texts();
      const auto values = value_field->texts();
      if (ids.size() != values.size()) throw Error("a counter record lacks its id or its value");
      const Interval time = checked_interval(start->optional_integer().value_or(0),
                                             end->optional_integer().value_or(0));
      Counted& counted =
          counted_.emplace_back(Counted{kernel->integer(), dispatch->integer(), time.length()});
      for (size_t i = 0; i < ids.size(); ++i)
        counted.sums[ids[i]] += parse_number(values[i]).value_or(0);
    });
  }

  void declare_samples(JsonRecords& records) {
    records.each([this, object = records.field("record.pc.code_object_id"),
                  offset = records.field("record.pc.code_object_offset"),
                  index = records.field("inst_index"),
                  dispatch = records.field("record.dispatch_id"),
                  issued = records.field("record.wave_issued"),
                  reason = records.field("record.snapshot.stall_reason")] {
      ++samples_[{.code_object = object->integer(),
                  .offset = offset->integer(),
                  .index = index->optional_integer(),
                  .dispatch = dispatch->optional_integer().value_or(0),
                  .stall_reason = issued->text() == "0" ? reason->string() : ""}];
    });
  }

  void finish(ProbeBuilder& probes) {
    probes.begin_process();
    for (const Counted& counted : counted_) {
      const std::string kernel = normalize_kernel_name(symbols_[counted.kernel].name);
      for (const auto& [id, sum] : counted.sums) {
        probes.add_counter(kernel, counted.dispatch,
                           counter_names_.try_emplace(id, "counter " + id).first->second, sum,
                           counted.ns);
      }
    }
    for (const auto& [id, symbol] : symbols_) {
      if (symbol.address)
        entry_points_[{symbol.code_object, *symbol.address - load_deltas_[symbol.code_object]}] =
            id;
    }
    for (const auto& [place, count] : samples_) {
      const auto text = [index = place.index](const std::vector<std::string>& table) {
        return index && *index < table.size() ? table[*index] : "";
      };
      probes.add_sample(normalize_kernel_name(kernel_at(place)),
                        {place.code_object, place.offset, text(instructions_), text(comments_)},
                        place.stall_reason, count);
    }
  }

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

  /// A sample's kernel: that of its dispatch, or else the last kernel that starts before the sample
  /// in its code object. Addresses mislead: JAX and torch.compile load new code where old code was.
  std::string kernel_at(const Place& place) {
    if (const auto known = kernel_ids_.find(place.dispatch); known != kernel_ids_.end())
      return symbols_[known->second].name;
    auto entry = entry_points_.upper_bound({place.code_object, place.offset});
    if (entry == entry_points_.begin() || (--entry)->first.first != place.code_object) return "";
    return symbols_[entry->second].name;
  }

  std::map<uint64_t, uint64_t> load_deltas_;
  std::map<uint64_t, Symbol> symbols_;
  /// Kernel ids by code object and offset.
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> entry_points_;
  std::map<uint64_t, uint64_t> kernel_ids_;  ///< By dispatch id.
  std::map<std::string, std::string> counter_names_;
  std::vector<Counted> counted_;
  std::map<Place, int64_t> samples_;
  std::vector<std::string> instructions_;
  std::vector<std::string> comments_;
};

}  // namespace

void read_json_probes(const fs::path& path, ProbeBuilder& probes) {
  JsonRecords layout;
  JsonProbes process;
  process.declare(layout.records("rocprofiler-sdk-tool[]"), probes);
  layout.read(path);
}

}  // namespace kernelgate
