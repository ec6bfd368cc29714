find_package(GTest REQUIRED)
set(Python3_ROOT_DIR /usr CACHE PATH "The Python that has the distribution's modules")
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
target_compile_options(unit_tests PRIVATE -O0) # They take longer to optimize than to run.
target_compile_definitions(unit_tests PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE
  kernelgate_config kernelgate_github kernelgate_history kernelgate_report kernelgate_runner kernelgate_simulation kernelgate_store
  kernelgate_fuzz_targets kernelgate_made_trace GTest::gmock_main rapidcheck)
if(KERNELGATE_SANITIZE) # Thousands of simulated jobs only repeat the paths of the other tests.
  set(filter TEST_FILTER "-Simulated*:*/Simulated*")
endif()
gtest_discover_tests(unit_tests ${filter} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

find_package(benchmark REQUIRED)
add_executable(sample_benchmark e2e/sample_benchmark.cpp)
target_link_libraries(sample_benchmark PRIVATE benchmark::benchmark_main)

# One test for each class, so that a skipped one shows as skipped.
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  get_filename_component(module ${script} NAME_WE)
  file(STRINGS ${script} classes REGEX "^class .*Test\\(")
  if(KERNELGATE_SANITIZE) # The browser's tests are about the page's scripts, which no sanitizer sees.
    list(FILTER classes EXCLUDE REGEX "\\(BrowserCase\\)")
  endif()
  list(TRANSFORM classes REPLACE "^class ([A-Za-z0-9]+).*" "\\1")
  foreach(class ${classes})
    add_test(NAME e2e.${class} COMMAND Python3::Interpreter -B -m unittest ${module}.${class}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
    set_tests_properties(e2e.${class} PROPERTIES
      ENVIRONMENT "KERNELGATE=$<TARGET_FILE:kernelgate>" SKIP_REGULAR_EXPRESSION "OK \\(skipped="
      TIMEOUT 600)
  endforeach()
endforeach()
