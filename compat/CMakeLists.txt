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

# Each library is also linked from a folder that holds it alone, so that a search path or an RPATH
# can ask for one without getting the others.
function(add_own_folder target folder)
  set(made ${PROJECT_BINARY_DIR}/drop-ins/${folder})
  file(MAKE_DIRECTORY ${made})
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ../${name} ${made}/${name} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${made} DESTINATION ${library_dir})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drop-ins INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../..")
  install(TARGETS ${target} DESTINATION ${library_dir})
endfunction()

function(set_exports target map)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${map})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
endfunction()

# The target is compat_FOLDER. Its exports.map decides what it exports.
function(add_drop_in folder library soversion package version)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(target compat_${folder})
  add_library(${target} SHARED ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${soversion})
  set_exports(${target} ${folder}/exports.map)
  target_include_directories(${target} PUBLIC ${folder}/include)
  anyblas_strict_warnings(${target})

  add_own_folder(${target} ${library} lib${library}.so lib${library}.so.${soversion})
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
target_link_libraries(compat_clblast PRIVATE compat_common)
target_link_libraries(compat_clblas PRIVATE compat_common)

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

# The part of libblas and of the preloaded library that runs in other people's programs. It needs
# nothing but libc. Its calls are bound at once, since a first call may have little stack.
file(GLOB route_sources CONFIGURE_DEPENDS netlib/route/*.c)
add_library(compat_route STATIC ${route_sources} common/arguments.c common/routines.gen.c
                                common/tally.c)
target_compile_definitions(compat_route PUBLIC _GNU_SOURCE
                           PRIVATE WITHOUT_LIBANYBLAS DEVICE_PROGRAM="anyblas-device")
target_include_directories(compat_route PUBLIC . ../include)
target_include_directories(compat_route SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
target_link_libraries(compat_route PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(compat_route INTERFACE LINKER:-z,now,-z,nodelete)
anyblas_strict_warnings(compat_route)
target_link_libraries(compat_netlib PRIVATE compat_route)

file(GLOB device_sources CONFIGURE_DEPENDS netlib/device/*.c)
list(FILTER route_sources INCLUDE REGEX "/(entry_points.gen|figures|settings|traffic)\\.c$")
add_executable(compat_device ${device_sources} ${route_sources})
set_target_properties(compat_device PROPERTIES
  OUTPUT_NAME anyblas-device RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drop-ins
  INSTALL_RPATH $ORIGIN/..)
target_link_libraries(compat_device PRIVATE compat_common)
anyblas_strict_warnings(compat_device)
install(TARGETS compat_device DESTINATION ${library_dir})
add_dependencies(compat_netlib compat_device)

# Its stubs are written for these two processors.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  file(GLOB preload_sources CONFIGURE_DEPENDS netlib/preload/*.c)
  add_library(compat_preload MODULE ${preload_sources})
  set_target_properties(compat_preload PROPERTIES OUTPUT_NAME anyblas-preload)
  set_exports(compat_preload netlib/preload/exports.map)
  target_link_libraries(compat_preload PRIVATE compat_route)
  anyblas_strict_warnings(compat_preload)
  add_own_folder(compat_preload preload libanyblas-preload.so)
  add_dependencies(compat_preload compat_device)
  add_dependencies(compat_netlib compat_preload)
endif()

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
add_subdirectory(bench)
