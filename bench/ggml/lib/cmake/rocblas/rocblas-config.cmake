add_library(roc::rocblas INTERFACE IMPORTED)
