# Profile-guided optimisation of the compiler, with GCC. A second, instrumented build in training/
# compiles the IR in bench/training, and this one is then optimised by what that recorded.
# What the training never runs is made small.
#
# A folder is not rebuilt just because the profile has changed, so rebuilds stay small.

# The compiler's folders are those as far as the driver. The training reads no MIR.
list(FIND SWELL_FOLDERS driver last)
list(SUBLIST SWELL_FOLDERS 0 ${last} trained)
list(APPEND trained driver)
list(REMOVE_ITEM trained mirtext)
list(TRANSFORM trained PREPEND swell_)
# The two builds name their units differently, which must not change a function's identity.
set(shared_flags --param=profile-func-internal-id=1 -fprofile-prefix-path=${PROJECT_BINARY_DIR})

if(SWELL_PROFILE_OUTPUT)
  foreach(target IN LISTS trained)
    target_compile_options(${target} PRIVATE -fprofile-generate=${SWELL_PROFILE_OUTPUT} ${shared_flags})
  endforeach()
  target_compile_options(swell_mirtext PRIVATE -O0)
  target_link_options(swell_train PRIVATE -fprofile-generate)
  file(GLOB inputs ${PROJECT_SOURCE_DIR}/bench/training/*.ll ${PROJECT_SOURCE_DIR}/bench/training/*.bc)
  add_custom_target(swell_record
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${SWELL_PROFILE_OUTPUT}
    COMMAND swell_train ${inputs})
  return()
endif()

include(ExternalProject)
set(profile ${PROJECT_BINARY_DIR}/profile)
ExternalProject_Add(swell_training
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR training
  CMAKE_ARGS -DSWELL_PROFILE_OUTPUT=${profile} -DSWELL_TESTS=OFF -DSWELL_WERROR=OFF
             -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_BUILD_TYPE=Release
             -DCMAKE_CXX_FLAGS_RELEASE=${CMAKE_CXX_FLAGS_RELEASE}
             -DCMAKE_POSITION_INDEPENDENT_CODE=${CMAKE_POSITION_INDEPENDENT_CODE}
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --target swell_record
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")
# GCC warns of paths that only its own copying of blocks has made, and those vary with the profile.
set(quiet -Wno-stringop-overflow -Wno-stringop-overread -Wno-array-bounds -Wno-restrict
          -Wno-alloc-size-larger-than -Wno-free-nonheap-object)

# The program is optimised again as a whole, and if it is static, for fixed addresses. The tests and
# the libraries link the ordinary code that the objects also hold.
target_link_options(swell PRIVATE -flto -flto-partition=one -fprofile-use ${quiet}
                    "$<$<BOOL:${SWELL_STATIC}>:-fno-pic;-fno-pie;-no-pie>")
# The trained folders come first, so that the linker keeps their copy of a template, and not one
# that was made small.
set(archives ${trained})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
target_link_options(swell PRIVATE LINKER:--whole-archive ${archives} LINKER:--no-whole-archive)

foreach(target IN LISTS trained)
  add_dependencies(${target} swell_training)
  target_compile_options(${target} PRIVATE -flto -ffat-lto-objects)
  target_link_options(${target} INTERFACE $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,swell>>:-fno-lto>)
  # A compile is over before the caches are warm, so copies of code cost more than they save.
  target_compile_options(${target} PRIVATE -fno-unroll-loops -fno-peel-loops -fno-tracer -fno-unswitch-loops
                         -fno-split-loops -fno-ipa-cp-clone -fvect-cost-model=very-cheap)
  target_compile_options(${target} PRIVATE -fprofile-use=${profile} -Wno-missing-profile ${shared_flags}
                         ${quiet})
endforeach()
