add_library(roc::hipblas INTERFACE IMPORTED)
target_include_directories(roc::hipblas INTERFACE ${CMAKE_CURRENT_LIST_DIR}/../../../include)
