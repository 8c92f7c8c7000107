find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(reader ${CMAKE_CURRENT_SOURCE_DIR}/pages.py)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT examples.inc COMMAND Python3::Interpreter -B ${reader} examples.inc
                   DEPENDS ${reader} ${pages} ${PROJECT_SOURCE_DIR}/include/anyblas.h VERBATIM)
add_custom_target(doc_examples DEPENDS examples.inc)
add_executable(test_doc_code test_doc_code.c)
add_dependencies(test_doc_code doc_examples)
target_include_directories(test_doc_code PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_doc_code PRIVATE test_support anyblas::anyblas)
add_test(NAME test_doc_code COMMAND test_doc_code)
add_test(NAME test_doc_commands
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_doc_commands.py
                 $<TARGET_FILE:anyblas_cli>)
