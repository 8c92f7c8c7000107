# Keeps the tests of a folder, and of all below it, away from the user's kernel cache and tuning
# records. CTest reads the script, and each test inherits what it sets.
function(anyblas_isolate_tests folder)
  set(script ${PROJECT_BINARY_DIR}/isolate_tests.cmake)
  file(CONFIGURE OUTPUT ${script} @ONLY CONTENT [[
set(ENV{ANYBLAS_CACHE_DIR} "@PROJECT_BINARY_DIR@/test_home/cache")
set(ENV{ANYBLAS_TUNING_DIR} "@PROJECT_BINARY_DIR@/test_home/tuning")
unset(ENV{ANYBLAS_TRACE})
]])
  set_property(DIRECTORY ${folder} APPEND PROPERTY TEST_INCLUDE_FILES ${script})
  get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    anyblas_isolate_tests(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL anyblas_isolate_tests ${PROJECT_SOURCE_DIR})
