// rocprofv3's JSON output. Records refer to tables that may come before or after them, so each
// process is resolved when its object ends.

#include "capture/format.h"
#include "capture/parsing/json_records.h"
#include "util/error.h"

namespace kernelgate {
namespace {

struct EventFields {
  JsonRecords& records;
  const JsonField* start = records.field("start_timestamp");
  const JsonField* end = records.field("end_timestamp");
  const JsonField* thread = records.field("thread_id");
  const JsonField* correlation = records.field("correlation_id.internal");

  [[nodiscard]] Event read() const {
    return {checked_interval(start->integer(), end->integer()),
            static_cast<uint32_t>(thread->optional_integer().value_or(0)),
            static_cast<uint32_t>(correlation->optional_integer().value_or(0))};
  }
};

class Rocprofv3Json {
 public:
  explicit Rocprofv3Json(TraceBuilder& builder) : builder_(builder) {
    declare_tables();
    declare_dispatches();
    declare_calls();
    tool_.each(
        [this, host = tool_.field("metadata.node.hostname")] { finish_process(host->string()); });
  }

  void read(const fs::path& path) { layout_.read(path, builder_.settings().block_bytes); }

 private:
  struct Kind {
    std::string domain;
    std::vector<std::string> operations;
  };
  struct Call {
    Event event;
    uint64_t kind;
    uint64_t operation;
  };
  struct Process {
    std::map<uint64_t, std::pair<std::string, Device>> agents;
    std::unordered_map<uint64_t, KernelSymbol> symbols;
    std::vector<Kind> kinds;
    std::unordered_map<uint32_t, std::string> messages;
    /// Variants with the kernel's id for a name, and an index into `handles` for a device.
    std::unordered_map<Variant, uint32_t, VariantHash> uses;
    std::map<uint64_t, uint32_t> handles;
    SpillList<Call> calls;
    ProcessTrace trace;
  };

  void declare_tables() {
    JsonRecords& agents = tool_.records("agents[]");
    agents.each([this, handle = agents.field("id.handle"), node = agents.field("node_id"),
                 logical = agents.field("logical_node_id"), arch = agents.field("name"),
                 name = agents.field("product_name")] {
      process_.agents[handle->integer()] = {(node->present() ? node : logical)->string(),
                                            {arch->string(), name->string()}};
    });
    JsonRecords& symbols = tool_.records("kernel_symbols[]");
    symbols.each(
        [this, id = symbols.field("kernel_id"), formatted = symbols.field("formatted_kernel_name"),
         raw = symbols.field("kernel_name"), vgprs = symbols.field("arch_vgpr_count"),
         accum_vgprs = symbols.field("accum_vgpr_count"), sgprs = symbols.field("sgpr_count")] {
          process_.symbols[id->integer()] = {
              (formatted->text().empty() ? raw : formatted)->string(),
              {vgprs->optional_count(), accum_vgprs->optional_count(), sgprs->optional_count()}};
        });
    JsonRecords& kinds = tool_.records("strings.buffer_records[]");
    kinds.each([this, domain = kinds.field("kind"), operations = kinds.field("operations[]")] {
      process_.kinds.push_back({domain->string(), operations->texts()});
    });
    JsonRecords& messages = tool_.records("strings.marker_api[]");
    messages.each([this, key = messages.field("key"), value = messages.field("value")] {
      process_.messages[static_cast<uint32_t>(key->integer())] = value->text();
    });
  }

  void declare_dispatches() {
    JsonRecords& dispatches = tool_.records("buffer_records.kernel_dispatch[]");
    const auto info = [&](const std::string& path) {
      return dispatches.field("dispatch_info." + path);
    };
    const auto extent = [&](const std::string& path) {
      return [x = info(path + ".x"), y = info(path + ".y"), z = info(path + ".z")] {
        return Extent{x->optional_count().value_or(0), y->optional_count().value_or(0),
                      z->optional_count().value_or(0)};
      };
    };
    dispatches.each([this, event = EventFields{dispatches}, kernel = info("kernel_id"),
                     agent = info("agent_id.handle"), id = info("dispatch_id"),
                     grid = extent("grid_size"), workgroup = extent("workgroup_size"),
                     lds = info("group_segment_size"), scratch = info("private_segment_size"),
                     queue = info("queue_id.handle"),
                     stream = dispatches.field("stream_id.handle")] {
      const Variant use{
          static_cast<uint32_t>(kernel->integer()),
          process_.handles.try_emplace(agent->integer(), process_.handles.size()).first->second,
          {grid(),
           workgroup(),
           {.lds_bytes = lds->optional_count(), .scratch_bytes = scratch->optional_count()}},
          stream_of(stream->text(), queue->text())};
      process_.trace.dispatches.push_back(
          {event.read(), process_.uses.try_emplace(use, process_.uses.size()).first->second,
           static_cast<uint32_t>(id->optional_integer().value_or(0))});
    });
    JsonRecords& copies = tool_.records("buffer_records.memory_copy[]");
    copies.each(
        [this, event = EventFields{copies}] { process_.trace.copies.push_back(event.read()); });
  }

  void declare_calls() {
    for (const char* path : {"buffer_records.marker_api[]", "buffer_records.hip_api[]"}) {
      JsonRecords& calls = tool_.records(path);
      calls.each([this, event = EventFields{calls}, kind = calls.field("kind"),
                  operation = calls.field("operation")] {
        process_.calls.push_back(
            {event.read(), kind->integer(), operation->optional_integer().value_or(0)});
      });
    }
  }

  void finish_process(const std::string& host) {
    if (processes_++ > 0) builder_.begin_process();
    if (!host.empty()) builder_.set_host(host);
    process_.trace.ids_are_consecutive = true;
    resolve_dispatches();
    process_.calls.for_each([this](const Call& call) { resolve(call); });
    builder_.process() = std::exchange(process_, {}).trace;
  }

  void resolve_dispatches() {
    for (const auto& [handle, agent] : process_.agents)
      builder_.describe_agent(std::to_string(handle), agent.first, agent.second);
    std::vector<uint32_t> devices(process_.handles.size());
    for (const auto& [handle, index] : process_.handles)
      devices[index] = builder_.device(std::to_string(handle));
    std::vector<uint32_t> variants(process_.uses.size());
    for (const auto& [use, index] : process_.uses) {
      const auto symbol = process_.symbols.find(use.name);
      if (symbol == process_.symbols.end())
        throw Error("kernel {} ran, but is not among kernel_symbols", use.name);
      variants[index] = builder_.variant({builder_.kernel_name(symbol->second.name),
                                          devices[use.device],
                                          {use.launch.grid, use.launch.workgroup,
                                           peak(use.launch.resources, symbol->second.resources)},
                                          use.stream});
    }
    for (Dispatch& dispatch : process_.trace.dispatches)
      dispatch.variant = variants[dispatch.variant];
  }

  void resolve(const Call& call) {
    if (call.kind >= process_.kinds.size())
      throw Error("record kind {} is not among strings.buffer_records", call.kind);
    const Kind& kind = process_.kinds[call.kind];
    if (is_hip_domain(kind.domain) && call.operation < kind.operations.size())
      process_.trace.api_calls.push_back(
          {call.event, builder_.name(kind.operations[call.operation])});
    const auto message = process_.messages.find(call.event.correlation);
    if (is_range_domain(kind.domain) && message != process_.messages.end() &&
        call.event.time.length() > 0)
      process_.trace.ranges.push_back({call.event, builder_.name(message->second)});
  }

  TraceBuilder& builder_;
  JsonRecords layout_;
  JsonRecords& tool_ = layout_.records("rocprofiler-sdk-tool[]");
  Process process_;
  size_t processes_ = 0;
};

}  // namespace

std::vector<Format> rocprofv3_json_formats() {
  return {{"rocprofv3 JSON", Role::Json,
           [](const FileHead& head) {
             // `--output-config` writes its settings under the same key.
             return head.has_json_key("rocprofiler-sdk-tool") &&
                    !head.path.string().ends_with("_config.json");
           },
           [](const fs::path& path, TraceBuilder& builder) { Rocprofv3Json(builder).read(path); }}};
}

}  // namespace kernelgate
