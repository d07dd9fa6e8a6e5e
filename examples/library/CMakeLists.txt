# Builds the example against an installed swell:
#   cmake -S examples/library -B DIR -DCMAKE_PREFIX_PATH=PREFIX && cmake --build DIR
cmake_minimum_required(VERSION 3.20)
project(saxpy C)

find_package(swell 0.1 REQUIRED)

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE swell::swell)

add_executable(saxpy_static saxpy.c)
target_link_libraries(saxpy_static PRIVATE swell::static)
