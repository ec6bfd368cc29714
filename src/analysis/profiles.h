#pragma once

#include "model/sample.h"

namespace kernelgate {

/// Sets the sample's devices, and its profiles of the whole trace, the window and the phases.
void add_profiles(Sample& sample, const Trace& trace, const SummaryOptions& options);

/// Adds each row as a metric whose value is the median of the row's repetitions.
void add_rows(Sample& sample, const std::vector<ResultRow>& rows);

/// Makes the sample's window the whole trace, per unit of an amount of work.
void divide_by(Sample& sample, const std::string& name, double amount);

/// The events that started within a stretch of time.
Trace part_of(const Trace& trace, const Interval& time);

}  // namespace kernelgate
