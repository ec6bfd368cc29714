cmake_minimum_required(VERSION 3.22)
project(kernelgate VERSION 0.1.0 LANGUAGES C CXX)

option(KERNELGATE_TESTS "Build the tests and benchmarks" OFF)
option(KERNELGATE_DEMO "Build the oneDNN demo model" OFF)
option(KERNELGATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERNELGATE_FUZZ "Build the libFuzzer program, with clang" OFF)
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
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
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
