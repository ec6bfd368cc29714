#pragma once

#include "model/doctor_report.h"
#include "report/render/document.h"

namespace kernelgate {

Document doctor_document(const DoctorReport& report);

}  // namespace kernelgate
