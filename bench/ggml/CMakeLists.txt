# ggml by its own build files, and llama.cpp's test of it, without the rest of llama.cpp.
cmake_minimum_required(VERSION 3.21)
project(ggml_test C CXX)
set(CMAKE_CXX_STANDARD 17)
add_subdirectory(${LLAMA}/ggml ggml)
add_executable(test-backend-ops ${LLAMA}/tests/test-backend-ops.cpp)
target_compile_options(test-backend-ops PRIVATE -O1)
target_link_libraries(test-backend-ops PRIVATE ggml)
