#pragma once

// What a kernel's name says about the work that the kernel does.

#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// Words in lower case, sorted, each once.
using Words = std::vector<std::string>;

/// The words of a stem that say what the kernel computes, such as "add" and "rope".
Words operation_words(std::string_view stem);

/// The stem's operation words, and the well-known operations anywhere in the name. PyTorch and
/// Composable Kernel name the operation in a template argument.
Words all_operation_words(std::string_view name);

Words words_in_either(Words a, const Words& b);
Words words_only_in(const Words& a, const Words& b);
bool share_a_word(const Words& a, const Words& b);

/// Whether the kernel only inspects results, so that no other kernel can take over its work.
bool is_diagnostic(const Words& words);

/// Whether the kernel is a cheap pass over another kernel's result, such as a bias or an
/// activation.
bool is_epilogue(const Words& words);

/// Whether libraries commonly fold an epilogue into such a kernel: a GEMM, a convolution or a norm.
bool hosts_epilogues(const Words& words);

/// Whether the words name a well-known operation, or say that something was fused.
bool names_an_operation(const Words& words);

}  // namespace kernelgate
