add_executable(bench_call_overhead call_overhead.c)
target_link_libraries(bench_call_overhead PRIVATE compat_clblast compat_clblas compat_common)

add_executable(bench_host_pointers host_pointers.c)
# It finds the routines with dlsym, so the linker sees no use of the library.
target_link_options(bench_host_pointers PRIVATE LINKER:--no-as-needed)
target_link_libraries(bench_host_pointers PRIVATE compat_netlib compat_common m ${CMAKE_DL_LIBS})

foreach(target bench_call_overhead bench_host_pointers)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  anyblas_strict_warnings(${target})
endforeach()
