find_package(benchmark REQUIRED)

add_library(kernelgate_simulation STATIC simulation.cpp worlds.cpp)
target_include_directories(kernelgate_simulation PUBLIC .)
target_link_libraries(kernelgate_simulation PUBLIC kernelgate_gate)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE kernelgate_simulation kernelgate_report)

add_library(kernelgate_made_trace STATIC made_trace.cpp)
target_include_directories(kernelgate_made_trace PUBLIC .)
target_link_libraries(kernelgate_made_trace PUBLIC kernelgate_util)

add_executable(make_capture make_capture.cpp)
target_link_libraries(make_capture PRIVATE kernelgate_made_trace)

add_executable(benchmarks reading.cpp regions.cpp)
target_link_libraries(benchmarks PRIVATE
  kernelgate_analysis kernelgate_capture kernelgate_made_trace benchmark::benchmark_main)

add_executable(score_steps score_steps.cpp)
target_link_libraries(score_steps PRIVATE kernelgate_report kernelgate_stats kernelgate_store)

add_executable(make_history make_history.cpp)
target_link_libraries(make_history PRIVATE kernelgate_history kernelgate_store)
