// rocpd, rocprofv3's SQLite output. Each process has its own tables, named with a suffix; they are
// read directly, because the file's views are slow and, being code, not to be trusted.

#include <atomic>

#include "capture/parsing/dispatch_sink.h"
#include "capture/parsing/foreign_database.h"

namespace kernelgate {
namespace {

class RocpdProcess {
 public:
  RocpdProcess(const Database& database, std::string suffix, TraceBuilder& builder)
      : database_(database), suffix_(std::move(suffix)), builder_(builder) {}

  void read() {
    if (has("info_node")) {
      Query node = database_.query(fmt::format(
          "SELECT {} FROM {}", column_or(database_, table("info_node"), "hostname", "NULL"),
          table("info_node")));
      if (node.next() && !node.text(0).empty()) builder_.set_host(node.string(0));
    }
    builder_.process().ids_are_consecutive = true;
    Query agent = database_.query(fmt::format(
        "SELECT id, coalesce({}, logical_index), name, product_name FROM {}",
        column_or(database_, table("info_agent"), "absolute_index", "NULL"), table("info_agent")));
    while (agent.next())
      builder_.describe_agent(agent.string(0), agent.string(1), {agent.string(2), agent.string(3)});
    read_regions();
    if (has("memory_copy")) {
      for (Query row = select_events("memory_copy", "0"); row.next();)
        builder_.process().copies.push_back(rocpd_event(row));
    }
    read_dispatches();
    if (has("pmc_event") && database_.query("SELECT 1 FROM " + table("pmc_event")).next()) {
      builder_.trace().notes.emplace_back("this is a counter run, whose kernels ran one at a time");
      builder_.process().ids_are_consecutive = false;
    }
  }

 private:
  /// Maps a variant that has the file's kernel and agent ids for name and device to its index.
  using KnownVariants = std::unordered_map<Variant, uint32_t, VariantHash>;

  [[nodiscard]] std::string table(std::string_view base) const {
    return sql_identifier(fmt::format("rocpd_{}{}", base, suffix_));
  }

  [[nodiscard]] bool has(std::string_view base) const {
    return database_.query("PRAGMA table_info(" + table(base) + ")").next();
  }

  /// Selects the columns that `rocpd_event` reads, then `columns`.
  [[nodiscard]] Query select_events(std::string_view base, std::string_view columns,
                                    std::string_view rest = "") const {
    return database_.query(fmt::format(
        R"(SELECT x.start, x."end", x.tid, e.stack_id, {} FROM {} x LEFT JOIN {} e ON e.id = x.event_id {})",
        columns, table(base), table("event"), rest));
  }

  static Event rocpd_event(const Query& row) {
    if (!row.is_integer(0) || !row.is_integer(1)) throw Error("a timestamp is not a whole number");
    return event_in(row);
  }

  [[nodiscard]] std::unordered_map<int64_t, KernelSymbol> read_symbols() const {
    std::unordered_map<int64_t, KernelSymbol> symbols;
    Query row = database_.query(
        "SELECT id, coalesce(nullif(display_name, ''), kernel_name), arch_vgpr_count, "
        "accum_vgpr_count, sgpr_count FROM " +
        table("info_kernel_symbol"));
    while (row.next()) {
      symbols[row.integer(0)] = {
          row.string(1),
          {row.optional_integer(2), row.optional_integer(3), row.optional_integer(4)}};
    }
    return symbols;
  }

  /// Each thread has a connection of its own, and takes stretches of row ids.
  void read_dispatches() {
    constexpr uint64_t kMostStretches = 4096;
    Query ids = database_.query(
        fmt::format("SELECT (SELECT min(rowid) FROM {0}), (SELECT max(rowid) FROM {0})",
                    table("kernel_dispatch")));
    ids.next();
    const auto first = static_cast<uint64_t>(ids.integer(0));
    const uint64_t span = static_cast<uint64_t>(ids.integer(1)) - first;
    const uint64_t stretch = std::max<uint64_t>(span / kMostStretches + 1,
                                                builder_.settings().block_bytes / sizeof(Dispatch));
    const auto symbols = read_symbols();
    DispatchSink sink(builder_);
    const uint32_t process = builder_.process_index("");
    // Only ranges and calls need the events' ids, and the join takes a third of the time.
    const bool correlated =
        !builder_.process().ranges.empty() || !builder_.process().api_calls.empty();
    const std::string sql = fmt::format(
        R"(SELECT x.start, x."end", x.tid, {}, x.dispatch_id, x.kernel_id, x.agent_id, x.grid_size_x, x.grid_size_y,
             x.grid_size_z, x.workgroup_size_x, x.workgroup_size_y, x.workgroup_size_z, x.group_segment_size,
             x.private_segment_size, (ifnull({}, 0) << 16) + ifnull({}, 0) FROM {} x WHERE x.rowid BETWEEN ? AND ?)",
        correlated
            ? fmt::format("(SELECT stack_id FROM {} e WHERE e.id = x.event_id)", table("event"))
            : "0",
        column_or(database_, table("kernel_dispatch"), "stream_id", "0"),
        column_or(database_, table("kernel_dispatch"), "queue_id", "0"), table("kernel_dispatch"));
    std::atomic<uint64_t> taken = 0;
    on_threads(builder_.settings().threads, [&] {
      const Database database(database_.file());
      Query row = database.query(sql);
      KnownVariants known;
      DispatchSink::Batch batch;
      for (uint64_t number = taken++; number <= span / stretch; number = taken++) {
        const uint64_t from = number * stretch;
        for (row.with(first + from, first + from + std::min(stretch - 1, span - from)); row.next();)
          batch.emplace_back(
              Dispatch{rocpd_event(row), variant_in(row, symbols, known, sink), word_in(row, 4)},
              process);
        sink.add(number, batch);
      }
    });
  }

  static uint32_t variant_in(const Query& row,
                             const std::unordered_map<int64_t, KernelSymbol>& symbols,
                             KnownVariants& known, DispatchSink& sink) {
    Variant use{
        word_in(row, 5),
        word_in(row, 6),
        {{word_in(row, 7), word_in(row, 8), word_in(row, 9)},
         {word_in(row, 10), word_in(row, 11), word_in(row, 12)},
         {.lds_bytes = row.optional_integer(13), .scratch_bytes = row.optional_integer(14)}},
        word_in(row, 15)};
    const auto [entry, is_new] = known.try_emplace(use);
    if (!is_new) return entry->second;
    const auto symbol = symbols.find(row.integer(5));
    if (symbol == symbols.end())
      throw Error("dispatch {} is of kernel {}, which the file does not list", row.integer(4),
                  row.integer(5));
    use.launch.resources = peak(use.launch.resources, symbol->second.resources);
    return entry->second = sink.with_builder([&](TraceBuilder& builder) {
      return builder.variant({builder.kernel_name(symbol->second.name), builder.device(row.text(6)),
                              use.launch, use.stream});
    });
  }

  void read_regions() {
    if (!has("region")) return;
    // A range's own name is that of the roctx function; the user's text is in the event.
    Query row = select_events(
        "region",
        "c.string, coalesce(CASE WHEN json_valid(e.extdata) THEN json_extract(e.extdata, "
        "'$.message') END, n.string)",
        fmt::format("LEFT JOIN {0} c ON c.id = e.category_id LEFT JOIN {0} n ON n.id = x.name_id",
                    table("string")));
    while (row.next()) {
      const HostSpan span{rocpd_event(row), builder_.name(row.text(5))};
      if (is_hip_domain(row.text(4))) builder_.process().api_calls.push_back(span);
      if (is_range_domain(row.text(4)) && span.time.length() > 0)
        builder_.process().ranges.push_back(span);
    }
  }

  const Database& database_;
  std::string suffix_;
  TraceBuilder& builder_;
};

void read_rocpd(const fs::path& path, TraceBuilder& builder) {
  with_foreign_database(path, [&](const Database& database) {
    size_t processes = 0;
    for (const auto& suffix : table_suffixes(database, "rocpd_kernel_dispatch")) {
      if (processes++ > 0) builder.begin_process();
      RocpdProcess(database, suffix, builder).read();
    }
  });
}

}  // namespace

std::vector<Format> rocpd_formats() {
  return {{"a rocpd database", Role::Database,
           [](const FileHead& head) { return has_table(head, "rocpd_kernel_dispatch*"); },
           read_rocpd}};
}

}  // namespace kernelgate
