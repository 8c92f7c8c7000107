# Writes the .cl files under KERNEL_DIR into the C file OUTPUT, as bytes: some compilers limit the
# length of a string literal.
file(GLOB_RECURSE paths RELATIVE "${KERNEL_DIR}" "${KERNEL_DIR}/*.cl")
set(arrays "")
set(rows "")
foreach(path IN LISTS paths)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${KERNEL_DIR}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", ${name}},\n")
endforeach()
file(WRITE "${OUTPUT}"
  "// Generated from kernels/ by cmake/embed_kernels.cmake.\n#include \"plan/kernel.h\"\n${arrays}"
  "const embedded_file ab_embedded_kernels[] = {\n${rows}    {0, 0}};\n")
