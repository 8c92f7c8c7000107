# The drop-ins live in a folder of their own, here and once installed, so that they displace a
# system library only for whoever asks.
include(CheckLanguage)
include(CMakePackageConfigHelpers)
set(library_dir ${CMAKE_INSTALL_LIBDIR}/anyblas)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/anyblas/compat)
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}/anyblas
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/anyblas/compat)

add_library(compat_common STATIC common/arguments.c common/buffer_call.c
                                 common/routines.gen.c common/tally.c)
target_compile_definitions(compat_common PUBLIC _GNU_SOURCE)
target_include_directories(compat_common PUBLIC .)
target_include_directories(compat_common SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_link_libraries(compat_common PUBLIC anyblas::anyblas anyblas_host Threads::Threads)
anyblas_strict_warnings(compat_common)

# The target is compat_FOLDER. Its exports.map decides what it exports.
function(add_drop_in folder library soversion package version)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(target compat_${folder})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  add_library(${target} SHARED ${sources})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${library} SOVERSION ${soversion} C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drop-ins INSTALL_RPATH $ORIGIN/..
    LINK_DEPENDS ${exports})
  target_include_directories(${target} PUBLIC ${folder}/include)
  target_link_libraries(${target} PRIVATE compat_common)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  anyblas_strict_warnings(${target})

  install(TARGETS ${target} DESTINATION ${library_dir})
  install(DIRECTORY ${folder}/include/ DESTINATION ${header_dir})
  configure_file(packages/drop-in.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${library_dir}/pkgconfig)
  if(NOT package STREQUAL BLAS) # CMake has a module of its own for that
    string(TOUPPER ${package} upper_package)
    configure_file(packages/drop-in-config.cmake.in ${package}/${package}Config.cmake @ONLY)
    write_basic_package_version_file(${package}/${package}ConfigVersion.cmake VERSION ${version}
                                     COMPATIBILITY SameMajorVersion)
    install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${package} DESTINATION ${library_dir}/cmake)
  endif()
endfunction()

add_drop_in(clblast clblast 1 CLBlast 1.7.0)
add_drop_in(clblas clBLAS 2 clBLAS 2.12.0)
add_drop_in(netlib blas 3 BLAS 3.12.1)

# Work buffers and the tuners' sizes are taken and not needed.
set_source_files_properties(clblas/api.gen.c clblast/api.gen.c clblast/api.gen.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  target_sources(compat_clblast PRIVATE clblast/api.gen.cpp clblast/cxx.cpp)
  target_compile_features(compat_clblast PRIVATE cxx_std_11)
else()
  message(STATUS "No C++ compiler: libclblast gets its C interface alone")
endif()

if(CMAKE_LIBRARY_ARCHITECTURE)
  set(system_library_dir /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND IS_DIRECTORY /usr/lib64)
  set(system_library_dir /usr/lib64)
else()
  set(system_library_dir /usr/lib)
endif()
target_compile_definitions(compat_netlib PRIVATE SYSTEM_LIBRARY_DIR="${system_library_dir}")
target_link_libraries(compat_netlib PRIVATE m ${CMAKE_DL_LIBS})
# Its context lives as long as the process, so the library must too.
target_link_options(compat_netlib PRIVATE LINKER:-z,nodelete)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
add_subdirectory(bench)
