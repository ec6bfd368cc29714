// The fast way through a CSV trace. Nearly all of a row repeats an earlier row: the name, the agent
// and the launch. So only its numbers are parsed, and the rest is looked up by its bytes. Anything
// new or unusual goes to the ordinary row reader. memchr and memcmp do the scanning, in the widest
// vectors that the C library finds at run time.

#include <algorithm>
#include <bit>
#include <cstring>

#include "capture/parsing/csv_columns.h"
#include "capture/parsing/dispatch_sink.h"
#include "util/error.h"
#include "util/io/line_blocks.h"

namespace kernelgate {
namespace {

constexpr size_t kMostPieces = 20;

/// The cells of a row that are parsed.
struct RowNumbers {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t thread = 0;
  uint64_t correlation = 0;
  uint64_t id = 0;
};

/// What the reader does with a column. A column that is no number and does not identify is skipped.
struct Use {
  uint64_t RowNumbers::*number = nullptr;  ///< Where the cell's value goes.
  bool identifies = false;                 ///< The variant or the process depends on the cell.

  bool operator==(const Use&) const = default;
};

/// Neighbouring columns that have the same use.
struct Stretch {
  Use use;
  size_t fields;
  size_t hashed = SIZE_MAX;  ///< How many of its bytes are hashed. All bytes are compared.
};

std::vector<Stretch> stretches_of(const DispatchColumns& columns, const CsvHeader& header) {
  std::vector<Use> uses(header.names().size());
  const auto assign = [&](OptionalColumn column, Use use) {
    if (column) uses[*column] = use;
  };
  for (const OptionalColumn column : columns.identifying()) assign(column, {.identifies = true});
  assign(columns.start, {&RowNumbers::start});
  assign(columns.end, {&RowNumbers::end});
  assign(columns.thread, {&RowNumbers::thread});
  assign(columns.correlation, {&RowNumbers::correlation});
  assign(columns.id, {&RowNumbers::id});
  // The id before a name tells kernels apart, which saves hashing hundreds of bytes.
  const bool name_follows_id = header.find("Kernel_Id") == columns.name - 1;
  if (name_follows_id) uses[columns.name - 1] = {.identifies = true};
  std::vector<Stretch> stretches;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (i == 0 || uses[i - 1] != uses[i]) stretches.push_back({uses[i], 0});
    Stretch& stretch = stretches.back();
    ++stretch.fields;
    stretch.hashed = name_follows_id && i == columns.name && stretch.fields == 2 ? 16 : SIZE_MAX;
  }
  return stretches;
}

/// Reads up to 19 digits, eight at a time. Returns where the digits end, or null.
const char* scan_number(const char* from, uint64_t& number) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kOnes = 0x0101010101010101;
  static constexpr std::array<uint64_t, 9> kPowers{
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  const char* at = from;
  number = 0;
  for (size_t digits = 8; digits == 8 && at - from < 20; at += digits) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    word ^= kOnes * '0';
    digits =
        static_cast<size_t>(std::countr_zero(((word + kOnes * 0x76) | word) & (kOnes * 0x80))) / 8;
    if (digits == 0) break;
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFF;
    number = number * kPowers[digits] + ((word * 10'000 + (word >> 32U)) & 0xFFFFFFFF);
  }
  return at == from || at - from > 19 ? nullptr : at;
}

/// Returns where a field ends, or null if it has a stray quote.
const char* scan_field(const char* at, const char* end, char separator, bool may_be_long) {
  if (*at == '"') {
    const void* quote = std::memchr(at + 1, '"', static_cast<size_t>(end - at - 1));
    return quote == nullptr ? nullptr : static_cast<const char*>(quote) + 1;
  }
  if (may_be_long) {
    const void* next = std::memchr(at, separator, static_cast<size_t>(end - at));
    return next == nullptr ? end : static_cast<const char*>(next);
  }
  while (at < end && *at != separator && *at != '"') ++at;
  return at;
}

/// Reads the blocks that one thread takes.
class QuickReader {
 public:
  QuickReader(CsvRow header_row, const DispatchColumns& columns, DispatchSink& sink)
      : row_(std::move(header_row)),
        columns_(columns),
        sink_(sink),
        stretches_(stretches_of(columns, row_.header())),
        separator_(row_.header().separator()) {
    const auto repeats = [](const Stretch& stretch) {
      return stretch.use.number == nullptr || stretch.use.number == &RowNumbers::thread;
    };
    lead_.stretches =
        static_cast<size_t>(std::ranges::find_if_not(stretches_, repeats) - stretches_.begin());
  }

  void read(const LineBlocks::Block& block) {
    for (std::string_view text = block.text; !text.empty();) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(line.size() + 1);
      if (line.ends_with('\r')) line.remove_suffix(1);
      const bool scanned = scan(line) && is_sound_interval(numbers_.start, numbers_.end);
      if (const Known* known = scanned ? look_up() : nullptr) {
        batch_.emplace_back(scanned_dispatch(known->variant), known->process);
      } else {
        read_slowly(line, scanned);
      }
    }
    sink_.add(block.number, batch_);
  }

 private:
  struct Known {
    std::string identity;  ///< The identifying pieces of a row, each followed by a newline.
    uint32_t variant;
    uint32_t process;
  };

  /// A row's leading columns, up to the first id or timestamp. They mostly repeat the row above.
  struct Lead {
    size_t stretches = 0;
    std::string text;  ///< Empty until a lead is scanned. The lead's pieces point into this text.
    size_t piece_count = 0;
    uint64_t hash = 0;
  };

  bool scan(std::string_view line) {
    const char* const end = line.data() + line.size();
    if (lead_.text.empty() || !line.starts_with(lead_.text)) scan_lead(line);
    if (lead_.text.empty() && lead_.stretches > 0) return false;
    piece_count_ = lead_.piece_count;
    hash_ = lead_.hash;
    return scan_stretches(std::span(stretches_).subspan(lead_.stretches),
                          line.data() + lead_.text.size(), end) == end + 1;
  }

  void scan_lead(std::string_view line) {
    piece_count_ = 0;
    hash_ = 0;
    const char* const end = line.data() + line.size();
    const char* const after =
        scan_stretches(std::span(stretches_).first(lead_.stretches), line.data(), end);
    lead_.text.clear();
    if (after == nullptr || after > end) return;
    lead_.text.append(line.data(), after);
    for (std::string_view& piece : std::span(pieces_).first(piece_count_))
      piece = {lead_.text.data() + (piece.data() - line.data()), piece.size()};
    lead_.piece_count = piece_count_;
    lead_.hash = hash_;
  }

  /// Returns the start of the next field, or null.
  const char* scan_stretches(std::span<const Stretch> stretches, const char* at, const char* end) {
    for (const Stretch& stretch : stretches) {
      const char* const from = at;
      const bool identifying = stretch.use.identifies;
      // The last stretch's fields were counted when its bytes were first seen.
      at = identifying && &stretch == &stretches_.back() ? end + 1 : scan_stretch(stretch, at, end);
      if (at == nullptr || from > end) return nullptr;
      if (!identifying) continue;
      const std::string_view piece(from, at - 1);
      pieces_[piece_count_++] = piece;
      hash_ = quick_hash(piece.substr(0, stretch.hashed), hash_ + piece.size());
    }
    return at;
  }

  const char* scan_stretch(const Stretch& stretch, const char* at, const char* end) {
    for (size_t i = 0; i < stretch.fields; ++i, ++at) {
      if (at > end) return nullptr;
      if (stretch.use.number != nullptr) {
        const size_t quoted = *at == '"' ? 1 : 0;
        at = scan_number(at + quoted, numbers_.*stretch.use.number);
        if (at != nullptr && quoted > 0) at = *at == '"' ? at + 1 : nullptr;
      } else {
        at = scan_field(at, end, separator_, stretch.use.identifies);
      }
      if (at == nullptr || (at != end && *at != separator_)) return nullptr;
    }
    return at;
  }

  [[nodiscard]] const Known* look_up() const {
    const auto found = known_.find(hash_);
    if (found == known_.end()) return nullptr;
    std::string_view rest = found->second.identity;
    for (const std::string_view piece : std::span(pieces_).first(piece_count_)) {
      if (rest.size() <= piece.size() || rest[piece.size()] != '\n' || !rest.starts_with(piece))
        return nullptr;
      rest.remove_prefix(piece.size() + 1);
    }
    return &found->second;
  }

  [[nodiscard]] Dispatch scanned_dispatch(uint32_t variant) const {
    const auto [start, end, thread, correlation, id] = numbers_;
    return {{{static_cast<int64_t>(start), static_cast<int64_t>(end)},
             static_cast<uint32_t>(thread),
             static_cast<uint32_t>(correlation)},
            variant,
            static_cast<uint32_t>(id)};
  }

  void read_slowly(std::string_view line, bool scanned) {
    constexpr size_t kMostKnownBytes = size_t{2} << 20U;
    if (row_.holds_nothing(line)) return;
    if (!row_.split(line)) throw Error("not a row");
    const auto [dispatch, process] = sink_.with_builder([&](TraceBuilder& builder) {
      return std::pair(columns_.read_dispatch(row_, builder), columns_.process_of(row_, builder));
    });
    if (!dispatch) return;
    batch_.emplace_back(*dispatch, process);
    if (!scanned || scanned_dispatch(dispatch->variant) != *dispatch) return;
    if (known_bytes_ > kMostKnownBytes) {
      known_.clear();
      known_bytes_ = 0;
    }
    Known& known = known_[hash_] = {"", dispatch->variant, process};
    for (const auto piece : std::span(pieces_).first(piece_count_))
      known.identity.append(piece) += '\n';
    known_bytes_ += sizeof(Known) + known.identity.size();
  }

  CsvRow row_;
  const DispatchColumns& columns_;
  DispatchSink& sink_;
  std::vector<Stretch> stretches_;
  char separator_;
  std::unordered_map<uint64_t, Known> known_;
  size_t known_bytes_ = 0;
  DispatchSink::Batch batch_;
  Lead lead_;

  // What `scan` found in the latest row.
  RowNumbers numbers_;
  std::array<std::string_view, kMostPieces> pieces_;
  size_t piece_count_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace

bool read_dispatches_quickly(const fs::path& path, const CsvRow& header_row,
                             const DispatchColumns& columns, TraceBuilder& builder) {
  const ReadSettings& settings = builder.settings();
  LineBlocks blocks(path, header_row.line(), settings.block_bytes);
  DispatchSink sink(builder);
  std::atomic<bool> failed = false;
  on_threads(settings.threads, [&] {
    QuickReader reader(header_row, columns, sink);
    std::string buffer;
    try {
      for (auto block = blocks.next(buffer); block && !failed; block = blocks.next(buffer))
        reader.read(*block);
    } catch (const Error&) {
      failed = true;
    }
  });
  if (failed) builder.drop_dispatches();
  if (!failed && blocks.unterminated()) builder.trace().unterminated.push_back(path);
  return !failed;
}

}  // namespace kernelgate
