# swell-fuzz, and the library that lli loads to run a kernel's work-items on the host.
add_library(fuzz_host MODULE host_runtime.cpp)
# lli has no sanitizer's runtime.
target_compile_options(fuzz_host PRIVATE -fno-sanitize=all)
set_target_properties(fuzz_host PROPERTIES LINK_OPTIONS "" CXX_VISIBILITY_PRESET default)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "host_runtime[.]cpp$")
add_executable(swell-fuzz ${sources})
set_target_properties(swell-fuzz PROPERTIES UNITY_BUILD ${SWELL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(swell-fuzz PRIVATE -O1)
target_compile_definitions(swell-fuzz PRIVATE SWELL_HOST_RUNTIME="$<TARGET_FILE:fuzz_host>")
target_link_libraries(swell-fuzz PRIVATE swell_driver swell_check)
add_dependencies(swell-fuzz fuzz_host)
