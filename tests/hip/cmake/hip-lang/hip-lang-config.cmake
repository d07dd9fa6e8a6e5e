# What CMake's HIP language needs of ROCm, for the tree that toolchain.py makes.
include(${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip::host)
