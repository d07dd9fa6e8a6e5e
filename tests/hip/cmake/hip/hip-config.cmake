set(hip_VERSION 6.2)
if(NOT TARGET hip::host)
  cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../..)
  add_library(hip::host SHARED IMPORTED)
  set_target_properties(hip::host PROPERTIES IMPORTED_LOCATION ${root}../lib/libamdhip64.so
    INTERFACE_INCLUDE_DIRECTORIES ${root}include INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
endif()
