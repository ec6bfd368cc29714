#pragma once

#include "model/starter.h"

namespace kernelgate {

/// A suite, with comments on what to adjust.
std::string starter_suite(const Starter& starter);

/// The pull-request workflow of examples/, with the starter's build and these inputs of the action.
std::string starter_workflow(const Starter& starter, const StringMap& inputs);

}  // namespace kernelgate
