# Builds an example, and tests that it exits with 0 and prints what `expected` matches.
function(add_example name expected)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE anyblas::anyblas m)
  anyblas_strict_warnings(example_${name})
  add_test(NAME example_${name} COMMAND sh -c "\"$0\" && echo exit 0" $<TARGET_FILE:example_${name}>)
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}.*exit 0")
endfunction()

add_example(gemm "^4 4\n10 10\n")
add_example(conjugate_gradient "after [1-9][0-9] iterations, x is within 0\\.000[0-9]+ of the solution")
