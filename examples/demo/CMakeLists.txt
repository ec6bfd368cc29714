find_package(DNNL REQUIRED)

# Builds the network twice: the fast version, and the slow version that the demo catches.
foreach(name demo_model demo_model_plain)
  add_executable(${name} model.cpp)
  target_link_libraries(${name} PRIVATE DNNL::dnnl)
endforeach()
target_compile_definitions(demo_model PRIVATE PLAIN_LAYOUT=false)
target_compile_definitions(demo_model_plain PRIVATE PLAIN_LAYOUT=true)
