# One libFuzzer program for each reader. Each builds only the folders that its reader needs.
function(swell_fuzzer name library)
  add_executable(fuzz_${name} ${name}.cpp ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE swell_${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_library(text_mutator OBJECT text_mutator.cpp)
# Coverage of the mutator would say nothing about a reader.
target_compile_options(text_mutator PRIVATE -fno-sanitize=all)
set(mutator $<TARGET_OBJECTS:text_mutator>)
set(src ${PROJECT_SOURCE_DIR}/src)

swell_fuzzer(ir mirtext ${mutator})
swell_fuzzer(bitcode mirtext)
swell_fuzzer(mir mirtext ${mutator})
swell_fuzzer(assembly asm ${mutator})
swell_fuzzer(assembler elf ${mutator})
swell_fuzzer(fat_binary elf)
swell_fuzzer(elf elf ${src}/check/code_file.cpp ${src}/emulator/code_object.cpp ${src}/emulator/memory.cpp)
swell_fuzzer(npy support ${src}/cli/npy.cpp ${src}/cli/npy_header.cpp)
