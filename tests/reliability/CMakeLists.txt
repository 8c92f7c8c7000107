find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(trials STATIC expectation.c harness.c interfaces.c random_problem.c trial.c)
target_compile_definitions(trials PUBLIC NETLIB_BLAS="${NETLIB_BLAS}"
                                         DROP_INS="${PROJECT_BINARY_DIR}/drop-ins")
target_compile_options(trials PUBLIC -O1) # they spend their time in the driver
target_link_libraries(trials PUBLIC anyblas_cli_parts PkgConfig::CMOCKA Threads::Threads)
add_dependencies(trials compat_clblast compat_clblas compat_netlib)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(NOT BUILD_SHARED_LIBS)
  list(FILTER test_sources EXCLUDE REGEX test_process_life)
endif()
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE trials)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS reliability)
endforeach()

# These hold the library's own objects, between watched_driver.c and the real functions.
add_library(watched_driver OBJECT watched_driver.c)
target_link_libraries(watched_driver PRIVATE trials)
foreach(function malloc calloc realloc free fopen fdopen fwrite fclose opendir closedir mkstemp rename)
  target_link_options(watched_driver INTERFACE LINKER:--wrap=${function})
endforeach()
foreach(name test_each_fault test_endurance test_fallbacks)
  target_link_libraries(${name} PRIVATE watched_driver anyblas_core)
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
set_target_properties(test_illegal_calls PROPERTIES ENABLE_EXPORTS ON) # for its xerbla
if(BUILD_SHARED_LIBS)
  target_compile_definitions(test_process_life PRIVATE LIBRARY="$<TARGET_FILE:anyblas>")
  target_link_options(test_process_life PRIVATE LINKER:--as-needed)
endif()
