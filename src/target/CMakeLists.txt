# The opcode tables, expanded from the data files in opcodes/.
set(folder ${PROJECT_BINARY_DIR}/generated/target)
set(tables ${folder}/machine_opcodes.inc ${folder}/machine_opcode_rows.inc
           ${folder}/machine_opcode_tables.inc ${folder}/machine_opcode_facts.inc)
file(GLOB data CONFIGURE_DEPENDS opcodes/*.txt opcodes/*.py)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/opcodes/expand.py ${folder}
  DEPENDS ${data}
  COMMENT "Expanding the opcode tables")
add_custom_target(swell_opcode_tables DEPENDS ${tables})
add_dependencies(swell_target swell_opcode_tables)
