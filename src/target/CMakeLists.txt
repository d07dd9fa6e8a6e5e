# The opcode tables.
