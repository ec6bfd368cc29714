#pragma once

// The JSON documents. Each carries `schema` and `kind`. Reading throws Error, with the file and the
// field, for a document that is damaged, of another kind or from a later kernelgate.

#include "model/doctor_report.h"
#include "model/report.h"
#include "model/run.h"
#include "store/report_file.h"
#include "util/io/files.h"

namespace kernelgate {

std::string run_json(const Run& run);
void write_run(const fs::path& path, const Run& run);
Run read_run(const fs::path& path);

std::string summary_json(const Summary& summary);
std::string inspection_json(const Inspection& inspection);
std::string doctor_json(const DoctorReport& report);
std::string workloads_json(const std::vector<Workload>& workloads);

/// Whether the file starts like one of these documents.
bool is_document(const fs::path& path);

}  // namespace kernelgate
