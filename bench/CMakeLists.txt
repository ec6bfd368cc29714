find_package(benchmark REQUIRED)

add_library(kernelgate_simulation STATIC simulation.cpp worlds.cpp)
target_include_directories(kernelgate_simulation PUBLIC .)
target_link_libraries(kernelgate_simulation PUBLIC kernelgate_gate)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE kernelgate_simulation kernelgate_report)

add_executable(benchmarks benchmarks.cpp)
target_link_libraries(benchmarks PRIVATE kernelgate_analysis benchmark::benchmark_main)
