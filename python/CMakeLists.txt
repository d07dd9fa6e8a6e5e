# The wheel's compiled parts: the module swell._native, and the `swell` command.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native.cpp)
target_link_libraries(_native PRIVATE swell_api)
# Another module of the process may have its own fmt, libyaml or swell.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

install(TARGETS _native DESTINATION swell)
install(TARGETS swell DESTINATION ${SKBUILD_SCRIPTS_DIR})
# A wheel cannot hold a symbolic link.
install(PROGRAMS swell-llc DESTINATION ${SKBUILD_SCRIPTS_DIR})
