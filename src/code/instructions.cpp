#include "code/instructions.h"

#include <cstring>
#include <optional>

#include "code/hasher.h"

namespace kernelgate {
namespace {

// Scalar instructions have their destination in bits 16 to 22, and their first source in the low
// byte. The literal of an instruction follows it.
constexpr uint32_t kOpcodeBits = 0xFF80FF00;
constexpr uint32_t kAddLiteral = 0x8000FF00;       // s_add_u32
constexpr uint32_t kAddCarryLiteral = 0x8200FF00;  // s_addc_u32
constexpr uint32_t kAddLongLiteral = 0xA980FE00;   // s_add_nc_u64, on gfx1250
constexpr uint32_t kSignExtend = 0xBE800F00;       // s_sext_i32_i16, from gfx11
constexpr uint32_t kDelayAlu = 0xBF870000;         // s_delay_alu, from gfx11
constexpr uint32_t kWaitAlu = 0xBF880000;          // s_wait_alu, from gfx11
constexpr uint32_t kNop = 0xBF800000;
constexpr uint32_t kCodeEnd = 0xBF9F0000;

constexpr size_t kWord = sizeof(uint32_t);

/// Zero beyond the end of the code.
uint32_t word_at(std::string_view code, size_t offset) {
  uint32_t word = 0;
  if (offset + kWord <= code.size()) std::memcpy(&word, code.data() + offset, kWord);
  return word;
}

/// The instruction with one register as its destination and its first source.
uint32_t on_register(uint32_t opcode, uint32_t number) {
  return opcode | number << 16U | number;
}

/// An address relative to the program counter.
struct Displacement {
  uint64_t bytes = 0;
  size_t low_at = 0;  ///< The offsets of its two literals.
  size_t high_at = 0;
  bool is_branch = false;
};

class FunctionScanner {
 public:
  FunctionScanner(std::string_view code, int generation)
      : code_(code),
        has_hints_(generation >= 11),
        get_pc_(generation >= 11   ? 0xBE804700
                : generation == 10 ? 0xBE801F00
                                   : 0xBE801C00) {}

  [[nodiscard]] std::optional<ScannedFunction> scan(uint64_t address) const {
    ScannedFunction function;
    Hasher hasher;
    size_t hashed = 0;
    for (size_t at = next_use_of_pc(0); at < code_.size(); at = next_use_of_pc(at + kWord)) {
      const uint32_t word = word_at(code_, at);
      if ((word & kOpcodeBits) == swap_pc()) function.calls = true;
      if ((word & (kOpcodeBits | 0xFFU)) != get_pc_) continue;
      const auto displacement = displacement_after(at, word >> 16U & 0x7FU);
      if (!displacement) return std::nullopt;
      const uint64_t target = at + kWord + displacement->bytes;
      at = displacement->high_at;
      if (displacement->is_branch && target < code_.size()) continue;
      function.targets.push_back(address + target);
      for (const size_t literal : {displacement->low_at, displacement->high_at}) {
        hasher.add(code_.substr(hashed, literal - hashed));
        hashed = literal + kWord;
      }
    }
    function.hash = hasher.add(code_.substr(hashed)).value();
    return function;
  }

 private:
  [[nodiscard]] uint32_t set_pc() const { return get_pc_ + 0x100; }
  [[nodiscard]] uint32_t swap_pc() const { return get_pc_ + 0x200; }

  /// The offset of the next word from `at` that may be `s_getpc_b64` or a call, or else the end.
  /// Both end in the byte of all SOP1 instructions, which the C library finds faster than a loop.
  [[nodiscard]] size_t next_use_of_pc(size_t at) const {
    const size_t last = code_.find('\xBE', at + kWord - 1);
    return last == std::string_view::npos ? code_.size() : last / kWord * kWord;
  }

  /// Passes over the instructions that leave the address in the registers from `low` as it is.
  [[nodiscard]] size_t next_instruction(size_t at, uint32_t low) const {
    for (;; at += kWord) {
      const uint32_t word = word_at(code_, at);
      const uint32_t opcode = word & 0xFFFF0000;
      const bool is_hint =
          opcode == kDelayAlu || opcode == kWaitAlu || word == on_register(kSignExtend, low + 1);
      if (opcode != kNop && !(has_hints_ && is_hint)) return at;
    }
  }

  /// What the instructions after the `s_getpc_b64` at `at` add to the registers from `low`.
  [[nodiscard]] std::optional<Displacement> displacement_after(size_t at, uint32_t low) const {
    const size_t add = next_instruction(at + kWord, low);
    Displacement found{.low_at = add + kWord, .high_at = add + 2 * kWord};
    if (word_at(code_, add) == on_register(kAddLiteral, low)) {
      const size_t carry = next_instruction(add + 2 * kWord, low);
      if (word_at(code_, carry) != on_register(kAddCarryLiteral, low + 1)) return std::nullopt;
      found.high_at = carry + kWord;
    } else if (word_at(code_, add) != on_register(kAddLongLiteral, low)) {
      return std::nullopt;
    }
    if (found.high_at + kWord > code_.size()) return std::nullopt;
    found.bytes = uint64_t{word_at(code_, found.high_at)} << 32U | word_at(code_, found.low_at);
    found.is_branch =
        word_at(code_, next_instruction(found.high_at + kWord, low)) == (set_pc() | low);
    return found;
  }

  std::string_view code_;
  bool has_hints_;
  uint32_t get_pc_;
};

}  // namespace

ScannedFunction scan_function(std::string_view code, uint64_t address, int generation) {
  const auto scanned =
      generation == 0 ? std::nullopt : FunctionScanner(code, generation).scan(address);
  return scanned.value_or(ScannedFunction{.hash = code.size(), .is_opaque = true});
}

std::string_view without_padding(std::string_view code) {
  while (code.size() >= kWord) {
    const uint32_t last = word_at(code, code.size() - kWord);
    if (last != kNop && last != kCodeEnd) break;
    code.remove_suffix(kWord);
  }
  return code;
}

}  // namespace kernelgate
