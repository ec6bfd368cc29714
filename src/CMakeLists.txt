find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(IBERTY iberty REQUIRED)
find_library(MSGPACK NAMES msgpack-c msgpackc REQUIRED) # Renamed in version 6.
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
add_library(rapidjson INTERFACE)
target_include_directories(rapidjson SYSTEM INTERFACE ${RAPIDJSON_INCLUDE_DIR})
if(NOT TARGET yaml-cpp::yaml-cpp) # The namespace arrived in 0.8.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# One library per folder. A layer sees the headers of the layers that it USES and no others, because
# its include path is made of links to just those folders.
function(add_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  add_library(kernelgate_${name} STATIC ${sources})
  target_include_directories(kernelgate_${name} PUBLIC ${headers})
  list(TRANSFORM LAYER_USES PREPEND kernelgate_)
  target_link_libraries(kernelgate_${name} PUBLIC ${LAYER_USES} fmt::fmt PRIVATE ${LAYER_LIBRARIES})
endfunction()

add_layer(util LIBRARIES CURL::libcurl PkgConfig::RE2 PkgConfig::UTF8PROC PkgConfig::ZSTD rapidjson
  SQLite::SQLite3 Threads::Threads yaml-cpp::yaml-cpp ZLIB::ZLIB)
target_link_libraries(kernelgate_util PUBLIC Boost::boost PkgConfig::XXHASH) # Used in headers.
add_layer(stats LIBRARIES Boost::boost)
add_layer(model USES util LIBRARIES ${IBERTY})

add_layer(config USES model)
add_layer(capture USES model)
add_layer(code USES model LIBRARIES ${MSGPACK} PkgConfig::ELF PkgConfig::ZSTD ZLIB::ZLIB)
add_layer(analysis USES model stats)
add_layer(gate USES model stats)
add_layer(history USES gate)
add_layer(store USES model LIBRARIES rapidjson yaml-cpp::yaml-cpp)

add_layer(runner USES analysis capture code)
add_layer(github USES model)
add_layer(report USES model)

# Writes {name, content} pairs for report/ to include, so that the program needs nothing beside it.
function(embed_files name)
  file(GLOB paths CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  foreach(path ${paths})
    get_filename_component(file ${path} NAME)
    file(READ ${path} content)
    string(APPEND embedded "{\"${file}\", R\"file(${content})file\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT include/report/${name}.inc CONTENT "@embedded@" @ONLY)
endfunction()
embed_files(site_files report/dashboard/site/*.html report/dashboard/site/*.css report/dashboard/site/*.js)
embed_files(page_files report/render/page/*.css report/render/page/*.js)
embed_files(workflow_files ${PROJECT_SOURCE_DIR}/examples/workflows/gate.yml)

add_layer(jobs USES config github history runner store)
add_layer(cli USES jobs report LIBRARIES CLI11::CLI11)
target_compile_definitions(kernelgate_cli PRIVATE KERNELGATE_VERSION="${PROJECT_VERSION}")

add_executable(kernelgate main.cpp)
target_link_libraries(kernelgate PRIVATE kernelgate_cli)
add_custom_command(TARGET kernelgate POST_BUILD
  COMMAND kernelgate generate man > ${PROJECT_BINARY_DIR}/kernelgate.1
  COMMAND kernelgate generate completion > ${PROJECT_BINARY_DIR}/kernelgate.bash)
