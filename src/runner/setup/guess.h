#pragma once

#include "model/starter.h"

namespace kernelgate {

/// What to judge a program by, given its output: the rows of a known tool, else of a table, else
/// labelled rates or times, else its own duration.
Guess guess_figures(std::string_view log);

}  // namespace kernelgate
