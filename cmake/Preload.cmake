# The library that `swell exec` preloads. It has the soname of AMD's, which then is never loaded.
# It is in a folder of its own, where no other program will find it.
include(GNUInstallDirs)
set(SWELL_PRELOAD_FOLDER ${CMAKE_INSTALL_LIBDIR}/swell)

set_target_properties(swell_support swell_target swell_mir swell_asm swell_elf swell_emulator
                      swell_runtime swell_exec PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB preload_sources CONFIGURE_DEPENDS src/preload/*.cpp)
add_library(swell_preload SHARED ${preload_sources})
set_target_properties(swell_preload PROPERTIES
  OUTPUT_NAME hsa-runtime64 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY preload
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD ${SWELL_UNITY} UNITY_BUILD_BATCH_SIZE 0
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/preload/exports.map)
set_source_files_properties(src/preload/dlsym.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
target_link_libraries(swell_preload PRIVATE swell_exec)
# A client's callbacks have HSA's C types, under other names than ours.
if(SWELL_SANITIZERS)
  foreach(target swell_preload swell_exec)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  endforeach()
endif()
target_link_options(swell_preload PRIVATE
  LINKER:--gc-sections LINKER:-z,nodelete
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/preload/exports.map LINKER:--exclude-libs,ALL
  LINKER:--wrap=__cxa_atexit)
# The C++ runtime is inside, and hidden: loading the system's would keep a program from a newer one.
# A sanitizer must see its locks, and comes with the program.
if(NOT SWELL_SANITIZERS)
  target_link_options(swell_preload PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
endif()

file(RELATIVE_PATH preload_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/swell)
target_compile_definitions(swell PRIVATE SWELL_PRELOAD_FROM_BIN="${preload_from_bin}")
target_link_libraries(swell PRIVATE swell_exec)
add_dependencies(swell swell_preload)

# `swell cc` has clang find swell in the same folder, as its linker.
file(RELATIVE_PATH program_from_preload ${CMAKE_INSTALL_FULL_LIBDIR}/swell ${CMAKE_INSTALL_FULL_BINDIR}/swell)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/preload ${PROJECT_BINARY_DIR}/installed-linkers)
foreach(name lld ld.lld)
  file(CREATE_LINK ../swell ${PROJECT_BINARY_DIR}/preload/${name} SYMBOLIC)
  file(CREATE_LINK ${program_from_preload} ${PROJECT_BINARY_DIR}/installed-linkers/${name} SYMBOLIC)
endforeach()
configure_file(src/cli/clang.cfg preload/clang.cfg COPYONLY)
