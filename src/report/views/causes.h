#pragma once

#include "model/report.h"
#include "report/render/document.h"

namespace kernelgate {

/// One sentence for each cause of the verdict, the gravest first. Workloads that a kernel slows
/// down, or that fail in the same way, share a sentence.
std::vector<Text> cause_sentences(const Report& report);

}  // namespace kernelgate
