cmake_minimum_required(VERSION 3.22)
project(kernelgate VERSION 0.1.0 LANGUAGES C CXX)

option(KERNELGATE_TESTS "Build the tests and benchmarks" OFF)
option(KERNELGATE_DEMO "Build the oneDNN demo model" OFF)
option(KERNELGATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERNELGATE_FUZZ "Build the libFuzzer program, with clang" OFF)
option(KERNELGATE_PCH "Precompile the common headers, for an unoptimized build with clang" OFF)
option(KERNELGATE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0) # In a unity build, one file for each folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 raises these falsely inside std::string and std::optional (its bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(KERNELGATE_WERROR)
  add_compile_options(-Werror)
endif()
if(KERNELGATE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1
    $<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/sanitizer_ignored.txt>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(KERNELGATE_PCH) # A precompiled header and its users must agree on this.
  add_compile_options(-pthread)
endif()
if(KERNELGATE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link
    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/ignored.txt)
endif()

add_subdirectory(src)
include(cmake/install.cmake)
if(KERNELGATE_DEMO)
  add_subdirectory(examples/demo)
endif()
if(KERNELGATE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
if(KERNELGATE_TESTS OR KERNELGATE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

# Optimizing takes most of a build's time. Only the code that reads, analyses, judges and stores
# measurements repays -O3; the rest waits for processes, disks and the network.
get_directory_property(program_targets DIRECTORY src BUILDSYSTEM_TARGETS)
set(tool_targets)
if(KERNELGATE_TESTS)
  get_directory_property(tool_targets DIRECTORY bench BUILDSYSTEM_TARGETS)
  list(APPEND tool_targets kernelgate_fuzz_targets)
endif()
list(FILTER program_targets INCLUDE REGEX "^kernelgate")
foreach(target ${program_targets} ${tool_targets})
  if(NOT target MATCHES "_(util|stats|model|capture|code|analysis|gate|history|store)$|^benchmarks$")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endforeach()

if(KERNELGATE_PCH)
  find_package(fmt REQUIRED)
  file(CONFIGURE OUTPUT pch.cpp CONTENT "")
  add_library(pch OBJECT ${PROJECT_BINARY_DIR}/pch.cpp)
  target_link_libraries(pch PRIVATE fmt::fmt)
  set(common_headers <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional> <map> <numeric>
    <optional> <random> <ranges> <set> <span> <sstream> <unordered_map> <utility> <variant>
    <vector> <fmt/format.h> <fmt/ranges.h>)
  target_precompile_headers(pch PRIVATE ${common_headers})
  foreach(target ${program_targets} ${tool_targets})
    target_precompile_headers(${target} REUSE_FROM pch)
  endforeach()
  if(KERNELGATE_TESTS)
    target_precompile_headers(unit_tests PRIVATE ${common_headers} <gmock/gmock.h> <rapidcheck/gtest.h>)
  endif()
endif()
