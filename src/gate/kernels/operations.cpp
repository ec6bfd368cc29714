#include "gate/kernels/operations.h"

#include <algorithm>
#include <unordered_map>

#include "model/kernel_name.h"
#include "util/text.h"

namespace kernelgate {
namespace {

enum class WordKind { Unknown, Filler, Diagnostic, Epilogue, Host, Operation, Fusion };

WordKind kind_of_word(std::string_view word) {
  static const auto kKinds = [] {
    const std::vector<std::pair<WordKind, std::string_view>> lists{
        {WordKind::Filler,
         "kernel kernels mlir triton poi red per tem loop input wrapped amd rocclr hip cuda gpu "
         "impl float half fwd forward and with"},
        {WordKind::Diagnostic,
         "assert checksum dbg debug dump print printf sanity validate verify"},
        {WordKind::Epilogue,
         "act activation add bias biasadd binary cast clamp clip convert dequant dequantize div "
         "dropout elementwise eltwise elu epilogue exp geglu gelu glu mask mul multiply pointwise "
         "quant quantize relu residual scale sigmoid silu sub swiglu swish tanh unary"},
        {WordKind::Host,
         "addmm bmm cijk conv convolution dense dgemm dot gemm gemv hgemm igemm layernorm linear "
         "matmul mm norm proj rmsnorm sgemm"},
        {WordKind::Operation,
         "attention attn cache flash fmha mha pool reduce rope rotary sdpa softmax topk transpose"},
        {WordKind::Fusion, "fused fusion"}};
    std::unordered_map<std::string_view, WordKind> kinds;
    for (const auto& [kind, list] : lists) {
      for (const auto each : words(list)) kinds.emplace(each, kind);
    }
    return kinds;
  }();
  const auto found = kKinds.find(word);
  return found == kKinds.end() ? WordKind::Unknown : found->second;
}

bool has_word_of(const Words& list, WordKind kind) {
  return std::ranges::any_of(list, [&](const auto& word) { return kind_of_word(word) == kind; });
}

/// Splits at punctuation and at the humps of camel case.
Words lowercase_words(std::string_view text) {
  Words result;
  for (const auto word : words(text)) {
    char before = 'a';
    result.emplace_back();
    for (const char c : word) {
      const bool capital = c >= 'A' && c <= 'Z';
      if (capital && before >= 'a' && !result.back().empty()) result.emplace_back();
      result.back() += capital ? static_cast<char>(c - 'A' + 'a') : c;
      before = c;
    }
  }
  return result;
}

Words sorted_once(Words list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

}  // namespace

Words operation_words(std::string_view stem) {
  Words list = lowercase_words(stem);
  std::erase_if(list, [](const std::string& word) {
    if (word.size() <= 2 || std::ranges::any_of(word, [](char c) { return c <= '9'; })) return true;
    const WordKind kind = kind_of_word(word);
    return kind == WordKind::Filler || kind == WordKind::Fusion;
  });
  return sorted_once(std::move(list));
}

Words all_operation_words(std::string_view name) {
  Words known = lowercase_words(name);
  // As in "conv2d" and "relu6".
  for (std::string& word : known) word.resize(std::min(word.find_first_of("123456"), word.size()));
  std::erase_if(known, [](const std::string& word) {
    const WordKind kind = kind_of_word(word);
    return kind == WordKind::Unknown || kind == WordKind::Filler || kind == WordKind::Diagnostic;
  });
  return words_in_either(std::move(known), operation_words(kernel_stem(name)));
}

Words words_in_either(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return sorted_once(std::move(a));
}

Words words_only_in(const Words& a, const Words& b) {
  Words only;
  for (const auto& word : a) {
    if (!std::ranges::binary_search(b, word)) only.push_back(word);
  }
  return only;
}

bool share_a_word(const Words& a, const Words& b) {
  if (a.size() > b.size()) return share_a_word(b, a);
  return std::ranges::any_of(a, [&](const auto& word) {
    return std::ranges::binary_search(b, word) && kind_of_word(word) != WordKind::Fusion;
  });
}

bool is_diagnostic(const Words& words) {
  return has_word_of(words, WordKind::Diagnostic);
}

bool is_epilogue(const Words& words) {
  // XLA calls a fusion of small operations just that.
  return (has_word_of(words, WordKind::Epilogue) || words == Words{"fusion"}) &&
         !hosts_epilogues(words) && !is_diagnostic(words);
}

bool hosts_epilogues(const Words& words) {
  return has_word_of(words, WordKind::Host);
}

bool names_an_operation(const Words& words) {
  return std::ranges::any_of(
      words, [](const auto& word) { return kind_of_word(word) >= WordKind::Epilogue; });
}

}  // namespace kernelgate
