# Writes the files under FOLDER that match PATTERN into ab_embedded_NAME, in embedded_NAME.c. They
# go in as bytes: some compilers limit the length of a string literal.
file(GLOB_RECURSE paths RELATIVE "${FOLDER}" "${FOLDER}/${PATTERN}")
set(arrays "")
set(rows "")
foreach(path IN LISTS paths)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${FOLDER}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", ${name}},\n")
endforeach()
file(WRITE "embedded_${NAME}.c"
  "// Generated from ${NAME}/ by cmake/embed_files.cmake.\n#include \"plan/kernel.h\"\n${arrays}"
  "const embedded_file ab_embedded_${NAME}[] = {\n${rows}    {0, 0}};\n")
