# An ordinary HIP project, which knows nothing of swell.
cmake_minimum_required(VERSION 3.21)
project(programs HIP)
foreach(name symbols grid_sync)
  add_executable(${name} ../programs/${name}.hip)
endforeach()
