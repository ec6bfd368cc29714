find_package(benchmark REQUIRED)

add_library(kernelgate_simulation STATIC simulation.cpp worlds.cpp)
target_include_directories(kernelgate_simulation PUBLIC .)
target_link_libraries(kernelgate_simulation PUBLIC kernelgate_gate)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE kernelgate_simulation kernelgate_report)

add_executable(benchmarks benchmarks.cpp)
target_link_libraries(benchmarks PRIVATE kernelgate_analysis benchmark::benchmark_main)

add_executable(score_steps score_steps.cpp)
target_link_libraries(score_steps PRIVATE kernelgate_report kernelgate_stats kernelgate_store)

add_executable(make_history make_history.cpp)
target_link_libraries(make_history PRIVATE kernelgate_gate kernelgate_store)
