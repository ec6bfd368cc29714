// rocprofv3's JSON output. Records refer to tables that may come before or after them, so each
// process is resolved when its object ends.

#include <array>

#include "capture/format.h"
#include "capture/json_records.h"
#include "util/error.h"
#include "util/text.h"

namespace kernelgate {
namespace {

class JsonProcess {
 public:
  void add_agent(const JsonRecord& record) {
    agents_.push_back(
        {std::string(record.text("id.handle")),
         std::string(record.text("logical_node_id")),
         {std::string(record.text("name")), std::string(record.text("product_name"))}});
  }

  void add_symbol(const JsonRecord& record) {
    const auto formatted = record.text("formatted_kernel_name");
    symbols_[record.integer("kernel_id")] = {
        std::string(formatted.empty() ? record.text("kernel_name") : formatted),
        {record.optional_integer("arch_vgpr_count"), record.optional_integer("accum_vgpr_count"),
         record.optional_integer("sgpr_count")}};
  }

  void add_kind(const JsonRecord& record) {
    const auto operations = record.texts("operations[]");
    kinds_.push_back({std::string(record.text("kind")), {operations.begin(), operations.end()}});
  }

  void add_message(const JsonRecord& record) {
    messages_[static_cast<uint32_t>(record.integer("key"))] = record.text("value");
  }

  void add_dispatch(const JsonRecord& record) {
    const auto extent = [&](const std::string& name) {
      return Extent{word_at(record, name + ".x"), word_at(record, name + ".y"),
                    word_at(record, name + ".z")};
    };
    Launch launch{extent("dispatch_info.grid_size"), extent("dispatch_info.workgroup_size")};
    launch.resources.lds_bytes = record.optional_integer("dispatch_info.group_segment_size");
    launch.resources.scratch_bytes = record.optional_integer("dispatch_info.private_segment_size");
    const Use use{record.integer("dispatch_info.kernel_id"),
                  record.integer("dispatch_info.agent_id.handle"), launch};
    const uint32_t index = uses_.try_emplace(use, uses_.size()).first->second;
    process_.dispatches.push_back(
        {event_of(record), index, word_at(record, "dispatch_info.dispatch_id")});
  }

  void add_copy(const JsonRecord& record) { process_.copies.push_back(event_of(record)); }

  void add_call(const JsonRecord& record) {
    calls_.push_back({event_of(record), record.integer("kind"),
                      record.optional_integer("operation").value_or(0)});
  }

  void finish(TraceBuilder& builder) {
    for (const Agent& agent : agents_)
      builder.describe_agent(agent.handle, agent.node, agent.device);
    resolve_dispatches(builder);
    resolve_calls(builder);
    builder.process() = std::move(process_);
  }

 private:
  struct Agent {
    std::string handle;
    std::string node;
    Device device;
  };
  struct Symbol {
    std::string name;
    Resources registers;
  };
  struct Kind {
    std::string domain;
    std::vector<std::string> operations;
  };
  struct Call {
    Event event;
    uint64_t kind;
    uint64_t operation;
  };
  using Use = std::tuple<uint64_t, uint64_t, Launch>;  ///< Kernel id, agent handle and launch.

  static uint32_t word_at(const JsonRecord& record, std::string_view path) {
    return static_cast<uint32_t>(record.optional_integer(path).value_or(0));
  }

  static Event event_of(const JsonRecord& record) {
    const uint64_t start = record.integer("start_timestamp");
    const uint64_t end = record.integer("end_timestamp");
    if (const auto fault = interval_fault(start, end); !fault.empty()) throw Error("{}", fault);
    return {{static_cast<int64_t>(start), static_cast<int64_t>(end)},
            word_at(record, "thread_id"),
            word_at(record, "correlation_id.internal")};
  }

  void resolve_dispatches(TraceBuilder& builder) {
    std::vector<uint32_t> variants(uses_.size());
    for (const auto& [use, index] : uses_) {
      auto [kernel, agent, launch] = use;
      const auto symbol = symbols_.find(kernel);
      if (symbol == symbols_.end())
        throw Error("kernel {} ran, but is not among kernel_symbols", kernel);
      launch.resources = peak(launch.resources, symbol->second.registers);
      variants[index] = builder.variant({builder.kernel_name(symbol->second.name),
                                         builder.device(std::to_string(agent)), launch});
    }
    for (Dispatch& dispatch : process_.dispatches) dispatch.variant = variants[dispatch.variant];
  }

  void resolve_calls(TraceBuilder& builder) {
    for (const Call& call : calls_) {
      if (call.kind >= kinds_.size())
        throw Error("record kind {} is not among strings.buffer_records", call.kind);
      const Kind& kind = kinds_[call.kind];
      if (is_hip_domain(kind.domain) && call.operation < kind.operations.size()) {
        process_.api_calls.push_back({call.event, builder.name(kind.operations[call.operation])});
      }
      const auto message = messages_.find(call.event.correlation);
      if (is_range_domain(kind.domain) && message != messages_.end() &&
          call.event.time.length() > 0) {
        process_.ranges.push_back({call.event, builder.name(message->second)});
      }
    }
  }

  ProcessTrace process_;
  std::vector<Agent> agents_;
  std::unordered_map<uint64_t, Symbol> symbols_;
  std::vector<Kind> kinds_;
  std::unordered_map<uint32_t, std::string> messages_;
  std::map<Use, uint32_t> uses_;
  std::vector<Call> calls_;
};

void read_rocprofv3_json(const fs::path& path, TraceBuilder& builder) {
  const std::string root = "rocprofiler-sdk-tool[]";
  JsonProcess process;
  JsonHandlers handlers;
  const auto on = [&](const char* array, void (JsonProcess::*add)(const JsonRecord&)) {
    handlers.records[fmt::format("{}.{}[]", root, array)] =
        [&process, add](const JsonRecord& record) { (process.*add)(record); };
  };
  on("agents", &JsonProcess::add_agent);
  on("kernel_symbols", &JsonProcess::add_symbol);
  on("strings.buffer_records", &JsonProcess::add_kind);
  on("strings.marker_api", &JsonProcess::add_message);
  on("buffer_records.kernel_dispatch", &JsonProcess::add_dispatch);
  on("buffer_records.memory_copy", &JsonProcess::add_copy);
  on("buffer_records.marker_api", &JsonProcess::add_call);
  on("buffer_records.hip_api", &JsonProcess::add_call);
  bool first = true;
  handlers.ends[root] = [&] {
    if (!std::exchange(first, false)) builder.begin_process();
    std::exchange(process, {}).finish(builder);
  };
  read_json_records(path, handlers);
}

constexpr std::array kJsonFormats{Format{"rocprofv3 JSON", Role::Json,
                                         [](const FileHead& head) {
                                           // `--output-config` writes its settings under the same
                                           // key.
                                           return trim(head.text).starts_with('{') &&
                                                  contains(head.text, "\"rocprofiler-sdk-tool\"") &&
                                                  !head.path.string().ends_with("_config.json");
                                         },
                                         read_rocprofv3_json}};

}  // namespace

std::span<const Format> rocprofv3_json_formats() {
  return kJsonFormats;
}

}  // namespace kernelgate
