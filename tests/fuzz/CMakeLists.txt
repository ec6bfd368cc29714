add_library(kernelgate_fuzz_targets STATIC targets.cpp)
target_link_libraries(kernelgate_fuzz_targets PUBLIC
  kernelgate_analysis kernelgate_capture kernelgate_code kernelgate_gate kernelgate_config kernelgate_report kernelgate_store)

# Without libFuzzer it is still compiled, and so linted.
add_library(kernelgate_fuzz_main OBJECT main.cpp)
target_link_libraries(kernelgate_fuzz_main PUBLIC kernelgate_fuzz_targets)
if(KERNELGATE_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE kernelgate_fuzz_main -fsanitize=fuzzer)
endif()
