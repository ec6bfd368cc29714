// rocpd, rocprofv3's SQLite output. Each process has its own tables, named with a suffix; they are
// read directly, because the file's views are slow and, being code, not to be trusted.

#include <array>

#include "capture/format.h"
#include "util/error.h"
#include "util/sqlite.h"

namespace kernelgate {
namespace {

class RocpdProcess {
 public:
  RocpdProcess(const fs::path& path, const Database& database, std::string suffix,
               TraceBuilder& builder)
      : path_(path), database_(database), suffix_(std::move(suffix)), builder_(builder) {}

  void read() {
    read_agents();
    read_dispatches();
    read_copies();
    read_regions();
    if (has("pmc_event") && database_.query("SELECT 1 FROM " + table("pmc_event")).next()) {
      builder_.trace().notes.push_back(path_.string() +
                                       " is a counter run, whose kernels ran one at a time");
    }
  }

 private:
  struct Symbol {
    std::string name;
    Resources resources;
    std::optional<uint32_t> interned;
  };

  [[nodiscard]] std::string table(std::string_view base) const {
    return sql_identifier(fmt::format("rocpd_{}{}", base, suffix_));
  }

  [[nodiscard]] bool has(std::string_view base) const {
    return database_.query("PRAGMA table_info(" + table(base) + ")").next();
  }

  /// Selects the columns that `event_in` reads, then `columns`.
  [[nodiscard]] Query select_events(std::string_view base, std::string_view columns,
                                    std::string_view rest = "") const {
    return database_.query(fmt::format(
        R"(SELECT x.start, x."end", x.tid, e.stack_id, {} FROM {} x LEFT JOIN {} e ON e.id = x.event_id {})",
        columns, table(base), table("event"), rest));
  }

  [[nodiscard]] Event event_in(const Query& row) const {
    const Interval time{row.integer(0), row.integer(1)};
    const auto fault =
        interval_fault(static_cast<uint64_t>(time.start), static_cast<uint64_t>(time.end));
    if (!fault.empty()) throw Error("{}: {}", path_.string(), fault);
    return {time, word_in(row, 2), word_in(row, 3)};
  }

  static uint32_t word_in(const Query& row, int column) {
    return static_cast<uint32_t>(row.integer(column));
  }

  void read_agents() {
    Query row =
        database_.query("SELECT id, logical_index, name, product_name FROM " + table("info_agent"));
    while (row.next()) {
      builder_.describe_agent(std::string(row.text(0)), std::string(row.text(1)),
                              {std::string(row.text(2)), std::string(row.text(3))});
    }
  }

  [[nodiscard]] std::unordered_map<int64_t, Symbol> read_symbols() const {
    std::unordered_map<int64_t, Symbol> symbols;
    Query row = database_.query(
        "SELECT id, coalesce(nullif(display_name, ''), kernel_name), arch_vgpr_count, "
        "accum_vgpr_count, sgpr_count FROM " +
        table("info_kernel_symbol"));
    while (row.next()) {
      symbols[row.integer(0)] = {
          std::string(row.text(1)),
          {row.optional_integer(2), row.optional_integer(3), row.optional_integer(4)}};
    }
    return symbols;
  }

  void read_dispatches() {
    auto symbols = read_symbols();
    Query row = select_events(
        "kernel_dispatch",
        "x.dispatch_id, x.kernel_id, x.agent_id, x.grid_size_x, x.grid_size_y, x.grid_size_z, "
        "x.workgroup_size_x, x.workgroup_size_y, x.workgroup_size_z, "
        "x.group_segment_size, x.private_segment_size");
    while (row.next()) {
      const auto found = symbols.find(row.integer(5));
      if (found == symbols.end()) {
        throw Error("{}: dispatch {} is of kernel {}, which the file does not list", path_.string(),
                    row.integer(4), row.integer(5));
      }
      Symbol& symbol = found->second;
      if (!symbol.interned) symbol.interned = builder_.kernel_name(symbol.name);
      Launch launch{{word_in(row, 7), word_in(row, 8), word_in(row, 9)},
                    {word_in(row, 10), word_in(row, 11), word_in(row, 12)},
                    symbol.resources};
      launch.resources.lds_bytes = row.optional_integer(13);
      launch.resources.scratch_bytes = row.optional_integer(14);
      const uint32_t variant =
          builder_.variant({*symbol.interned, builder_.device(row.text(6)), launch});
      builder_.process().dispatches.push_back({event_in(row), variant, word_in(row, 4)});
    }
  }

  void read_copies() {
    if (!has("memory_copy")) return;
    Query row = select_events("memory_copy", "0");
    while (row.next()) builder_.process().copies.push_back(event_in(row));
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
      const HostSpan span{event_in(row), builder_.name(row.text(5))};
      if (is_hip_domain(row.text(4))) builder_.process().api_calls.push_back(span);
      if (is_range_domain(row.text(4)) && span.time.length() > 0)
        builder_.process().ranges.push_back(span);
    }
  }

  const fs::path& path_;
  const Database& database_;
  std::string suffix_;
  TraceBuilder& builder_;
};

void read_rocpd(const fs::path& path, TraceBuilder& builder) {
  const Database database(path);
  Query tables = database.query(
      "SELECT substr(name, length('rocpd_kernel_dispatch') + 1) FROM sqlite_master "
      "WHERE type = 'table' AND name GLOB 'rocpd_kernel_dispatch*' ORDER BY name");
  size_t processes = 0;
  while (tables.next()) {
    if (processes++ > 0) builder.begin_process();
    RocpdProcess(path, database, std::string(tables.text(0)), builder).read();
  }
  if (processes == 0) {
    throw Error(
        "{}: an SQLite database, but not rocprofv3's: it has no rocpd_kernel_dispatch table",
        path.string());
  }
}

constexpr std::array kRocpdFormats{Format{"a rocpd database", Role::Database,
                                          [](const FileHead& head) {
                                            return head.text.starts_with("SQLite format 3") &&
                                                   head.text.find("rocpd_") != std::string::npos;
                                          },
                                          read_rocpd}};

}  // namespace

std::span<const Format> rocpd_formats() {
  return kRocpdFormats;
}

}  // namespace kernelgate
