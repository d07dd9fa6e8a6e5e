find_package(GTest REQUIRED)

# tests/unit/FOLDER/*.cpp tests src/FOLDER.
foreach(folder IN LISTS SWELL_FOLDERS)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_include_directories(${folder}_test PRIVATE .)
    target_link_libraries(${folder}_test PRIVATE swell_${folder} GTest::gtest_main)
    target_compile_options(${folder}_test PRIVATE -O0)
    add_test(NAME unit.${folder} COMMAND ${folder}_test)
  endif()
endforeach()

# These tests write their functions as inline assembly.
target_link_libraries(schedule_test PRIVATE swell_finalize)
# And these as LLVM IR.
target_link_libraries(prepare_test PRIVATE swell_frontend)

find_program(LIT lit-22 REQUIRED)
add_test(NAME lit COMMAND ${LIT} -sv --param build=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/lit)
