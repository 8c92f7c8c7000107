# Builds an example, and tests that it exits with 0 and prints what `expected` matches.
function(add_example name expected)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE anyblas::anyblas m)
  anyblas_strict_warnings(example_${name})
  add_test(NAME example_${name} COMMAND sh -c "\"$0\" && echo exit 0" $<TARGET_FILE:example_${name}>)
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}.*exit 0")
endfunction()

add_example(gemm "^4 4\n10 10\n")
add_example(conjugate_gradient "after [1-9][0-9] iterations, x is within 0\\.000[0-9]+ of the solution\nA = 2 I: after 8 iterations, x is within 0\\.000")
add_example(convolution "^10 13 13 7\n10 14 14 6\n10 14 14 6\n10 13 13 7\n20 21 23 23\n20 20 20 20\n20 20 20 20\n20 19 17 17\n")
add_example(least_squares "^y = 1\\.00 -2\\.00 t \\+3\\.00 t\\^2\n")
