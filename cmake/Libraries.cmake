# libswell.a and libswell.so, which define the C API and no other global symbol.

# Both come from one partly linked object, with the libraries that swell uses inside it. Its other
# symbols are made local, so that they cannot clash with a program's own; that needs the groups of inline
# functions dissolved first.
set(merged ${PROJECT_BINARY_DIR}/libswell.o)
set(parts ${SWELL_FOLDERS})
list(TRANSFORM parts PREPEND swell_)
set(archives ${parts})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -fno-lto -Wl,--force-group-allocation -o ${merged}
          -Wl,--whole-archive $<TARGET_FILE:swell_api> -Wl,--no-whole-archive
          -Wl,--start-group ${archives} ${YAML_LIBRARY} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY} -Wl,--end-group
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=swell_*
          --remove-section=.gnu.lto_* --remove-section=.gnu.debuglto_* ${merged}
  DEPENDS ${parts}
  COMMENT "Merging the library's objects"
  VERBATIM)
add_custom_target(swell_merged DEPENDS ${merged})

include(GNUInstallDirs)
foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(swell_${kind} ${type} ${merged})
  add_dependencies(swell_${kind} swell_merged)
  set_target_properties(swell_${kind} PROPERTIES OUTPUT_NAME swell LINKER_LANGUAGE CXX)
  target_include_directories(swell_${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# A C program does not link the C++ runtime by itself.
target_link_libraries(swell_static INTERFACE stdc++ m -pthread)
set_target_properties(swell_static PROPERTIES EXPORT_NAME static)

# The API only grows, so the soname never changes.
set_target_properties(swell_shared PROPERTIES EXPORT_NAME swell SOVERSION 0 VERSION ${PROJECT_VERSION})
target_link_libraries(swell_shared PRIVATE Threads::Threads)
target_link_options(swell_shared PRIVATE LINKER:--gc-sections LINKER:--no-undefined)
