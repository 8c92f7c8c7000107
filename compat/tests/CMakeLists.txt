find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME compat_generated_files COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/../generator --check)

function(add_exports_test folder soname)
  add_test(NAME compat_${folder}_exports
           COMMAND ./exports.sh $<TARGET_FILE:compat_${folder}> ${soname} ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
if(CMAKE_CXX_COMPILER)
  set(cxx_exports exports/libclblast-cxx.txt)
endif()
add_exports_test(clblast libclblast.so.1 exports/libclblast.txt ${cxx_exports})
add_exports_test(clblas libclBLAS.so.2 exports/libclBLAS.txt)
add_exports_test(netlib libblas.so.3 exports/libblas.txt)

foreach(name clblast clblas_routines clblas_matrices netlib)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support anyblas::anyblas)
  add_test(NAME compat_${name} COMMAND test_${name})
endforeach()
target_link_libraries(test_clblast PRIVATE compat_clblast)
target_link_libraries(test_clblas_routines PRIVATE compat_clblas)
target_link_libraries(test_clblas_matrices PRIVATE compat_clblas)

# This one is linked with Netlib's libblas, its oracle, and opens ours by path.
add_dependencies(test_netlib compat_netlib blas_of_guest blas_wide_host)
target_include_directories(test_netlib PRIVATE ..)
target_link_libraries(test_netlib PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(test_netlib PRIVATE OUR_BLAS="$<TARGET_FILE:compat_netlib>"
                                               MOCK_BLAS="$<TARGET_FILE:blas_of_guest>"
                                               WIDE_BLAS="$<TARGET_FILE:blas_wide_host>"
                                               NETLIB_BLAS="${NETLIB_BLAS}")

add_subdirectory(run)

add_test(NAME compat_without_cxx
         COMMAND ./without_cxx.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER}
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

if(CMAKE_CXX_COMPILER AND ANYBLAS_PROGRAM)
  add_test(NAME compat_installed
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR}
                   ${NETLIB_BLAS})
  # installed.sh builds these. The target only tells linters how.
  add_library(compat_clients OBJECT EXCLUDE_FROM_ALL client/blas_client.c client/opencl_client.cpp)
  target_link_libraries(compat_clients PRIVATE compat_clblast compat_clblas compat_netlib)
endif()

# The benchmark checks its results; its times are not looked at here.
add_test(NAME compat_bench_host_pointers
         COMMAND ${CMAKE_COMMAND} -E env ANYBLAS_HOST_BLAS=${NETLIB_BLAS} ANYBLAS_OFFLOAD=never
                 $<TARGET_FILE:bench_host_pointers> sgemm,dgemm,dsyrk,dtrsm,dgemv,daxpy 32)
