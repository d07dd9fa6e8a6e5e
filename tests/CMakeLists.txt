find_package(GTest REQUIRED)

# tests/unit/FOLDER/*.cpp tests src/FOLDER.
foreach(folder IN LISTS SWELL_FOLDERS ITEMS preload)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_include_directories(${folder}_test PRIVATE .)
    target_link_libraries(${folder}_test PRIVATE swell_${folder} GTest::gtest_main)
    target_compile_options(${folder}_test PRIVATE -O0)
    add_test(NAME unit.${folder} COMMAND ${folder}_test)
    set_tests_properties(unit.${folder} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED|DISABLED TEST")
  endif()
endforeach()

# These tests write their functions as inline assembly.
target_link_libraries(schedule_test PRIVATE swell_finalize)
# And these as LLVM IR.
target_link_libraries(read_test PRIVATE swell_abi swell_lower swell_interpreter)
target_link_libraries(lower_test PRIVATE swell_read swell_abi)
# And these run the passes.
target_link_libraries(interpreter_test PRIVATE swell_driver)
target_link_libraries(diff_test PRIVATE swell_driver)
target_link_libraries(preload_test PRIVATE swell_api)

# Each file of tests/lit/AREA/ is a test. As above, one that does not run counts as failed.
find_program(LIT lit-22 REQUIRED)
file(GLOB lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     lit/*/*.ll lit/*/*.mir lit/*/*.s lit/*/*.cl lit/*/*.test)
foreach(test IN LISTS lit_tests)
  string(REPLACE / . name ${test})
  add_test(NAME ${name} COMMAND ${LIT} -v --skip-test-time-recording
           --param build=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "UNSUPPORTED:|XFAIL:")
endforeach()

# Debian's own Python is the one that sees python3-numpy.
set(python /usr/bin/python3 -B)
set(families tahiti hawaii fiji gfx900 gfx942 gfx1030 gfx1100 gfx1100-wave64 gfx1200)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM name)
  set(chosen ${families})
  # Under the sanitizers, the families take turns.
  if(SWELL_SANITIZERS)
    list(POP_FRONT families chosen)
    list(APPEND families ${chosen})
  endif()
  add_test(NAME kernel.${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_case.py
           ${kernel} $<TARGET_FILE:swell> kernels/${name} ${chosen})
endforeach()

# An instrumented library cannot be loaded into other programs.
if(NOT SWELL_SANITIZERS)
  add_test(NAME exec.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hip/check_command $<TARGET_FILE:swell>)
  add_test(NAME exec.profile COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hip/check_profile $<TARGET_FILE:swell>
           $<TARGET_FILE:preload_test>)
endif()

if(SWELL_LIBRARIES)
  foreach(kind install deb)
    add_test(NAME package.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${kind}
             ${PROJECT_BINARY_DIR})
    # Both write the build folder's list of installed files.
    set_tests_properties(package.${kind} PROPERTIES RESOURCE_LOCK install)
  endforeach()
endif()

if(SWELL_STATIC AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME program.size COMMAND sh -c "test $(wc -c < '$<TARGET_FILE:swell>') -le 10000000")
endif()

add_test(NAME example.matmul
         COMMAND ${python} ${PROJECT_SOURCE_DIR}/examples/matmul.py $<TARGET_FILE:swell> example)
