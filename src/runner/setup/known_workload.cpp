#include "runner/setup/known_workload.h"

#include "runner/invocation_builder.h"
#include "runner/process/environment.h"

namespace kernelgate {
namespace {

constexpr std::string_view kHipSource = R"hip(#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>

__global__ void sin_kernel(float* data, int repeats) {
  float& value = data[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < repeats; ++i) value = sinf(value + 1);
}

__global__ void cos_kernel(float* data, int repeats) {
  float& value = data[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < repeats; ++i) value = cosf(value + 1);
}

static void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "HIP error: %s\n", hipGetErrorString(error));
  std::exit(1);
}

int main() {
  const int blocks = 16384, threads = 256, repeats = 50, iterations = 200;
  int slowdown = 1;
  std::ifstream("slowdown") >> slowdown;
  float* data = nullptr;
  check(hipMalloc(&data, sizeof(float) * blocks * threads));
  check(hipMemset(data, 0, sizeof(float) * blocks * threads));
  const auto loop = [&](int count) {
    for (int i = 0; i < count; ++i) {
      sin_kernel<<<blocks, threads>>>(data, repeats * slowdown);
      cos_kernel<<<blocks, threads>>>(data, repeats);
    }
    check(hipGetLastError());
    check(hipDeviceSynchronize());
  };
  loop(20);
  const auto start = std::chrono::steady_clock::now();
  loop(iterations);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("Rate: %f\n", iterations / time.count());
  check(hipFree(data));
}
)hip";

constexpr std::string_view kTorchSource = R"py(import time

import torch

steady = torch.zeros(1 << 25, device="cuda")
slowed = torch.zeros(int(open("slowdown").read()) << 25, device="cuda")


def loop(count):
    for _ in range(count):
        slowed.sin_()
        steady.cos_()
    torch.cuda.synchronize()


loop(20)
start = time.perf_counter()
loop(200)
print("Rate:", 200 / (time.perf_counter() - start))
)py";

/// Why the command failed, or empty.
std::string fault_of(const std::vector<std::string>& arguments, const fs::path& folder) {
  constexpr double kLongestWait = 10 * 60;
  const Output output =
      run_for_output({arguments, folder, scrubbed(own_environment()), kLongestWait});
  if (output.exit.ok()) return "";
  return fmt::format("{} {} {}", arguments.front(), output.exit.description,
                     last_lines(output.errors, 1));
}

}  // namespace

KnownWorkload make_known_workload(const fs::path& folder) {
  write_file(folder / "workload.hip", kHipSource);
  write_file(folder / "workload.py", kTorchSource);
  const std::string hipcc =
      find_program("hipcc", folder, own_environment())
          .value_or(fs::path(environment_value("ROCM_PATH", "/opt/rocm")) / "bin/hipcc");
  const std::string hip_fault = fault_of(
      {hipcc, "-O2", "--offload-arch=" + detected_arch(), "workload.hip", "-o", "workload"},
      folder);
  if (hip_fault.empty()) return {{folder / "workload"}, "built with " + hipcc};
  const std::string torch_fault =
      fault_of({"python3", "-c", "import torch; assert torch.version.hip, 'not for ROCm'"}, folder);
  if (torch_fault.empty())
    return {{"python3", folder / "workload.py"}, "PyTorch, since " + hip_fault};
  throw Error("{}; {}", hip_fault, torch_fault);
}

}  // namespace kernelgate
