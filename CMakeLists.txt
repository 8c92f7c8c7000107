cmake_minimum_required(VERSION 3.21)
project(anyblas VERSION 0.2.0 DESCRIPTION "A BLAS for any OpenCL device" LANGUAGES C)

# These two names belong to the outermost project.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build libanyblas as a shared library" ON)
  option(BUILD_TESTING "Build the tests and the examples" ON)
else()
  set(BUILD_TESTING OFF)
endif()
option(ANYBLAS_PROGRAM "Build the anyblas program" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(ANYBLAS_DROP_INS "Build libclblast, libclBLAS and libblas"
                       ${PROJECT_IS_TOP_LEVEL} "BUILD_SHARED_LIBS;CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
cmake_dependent_option(ANYBLAS_PYTHON_MODULE "Build the Python package's module" OFF
                       "BUILD_SHARED_LIBS;ANYBLAS_PROGRAM" OFF)
option(ANYBLAS_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
# On Arm, xxHash 0.8.1 otherwise reads its input in a way that GCC may move before the input is written.
add_compile_definitions(XXH_FORCE_MEMORY_ACCESS=0)

include(GNUInstallDirs)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

function(anyblas_strict_warnings target)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
                                             $<$<BOOL:${ANYBLAS_WERROR}>:-Werror>)
  endif()
endfunction()

function(anyblas_embed name pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/${pattern})
  # The list is a dependency too, so that a deleted file is noticed.
  file(CONFIGURE OUTPUT embedded_${name}.list CONTENT "${files}")
  add_custom_command(
    OUTPUT embedded_${name}.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${name} -DPATTERN=${pattern}
            -DNAME=${name} -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
    DEPENDS ${files} ${PROJECT_BINARY_DIR}/embedded_${name}.list cmake/embed_files.cmake
    VERBATIM)
endfunction()
anyblas_embed(kernels *.[ch]*) # .cl, and the headers that the host shares
anyblas_embed(tuning *.tuning)

# The objects are a target of their own, so that tests can reach what the library does not export.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c routines/*.c)
add_library(anyblas_core OBJECT ${core_sources} embedded_kernels.c embedded_tuning.c)
target_include_directories(anyblas_core PUBLIC include src kernels .)
target_include_directories(anyblas_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(anyblas_core PRIVATE ANYBLAS_VERSION_TEXT="${PROJECT_VERSION}"
                           $<$<BOOL:${BUILD_SHARED_LIBS}>:ANYBLAS_BUILDING_SHARED>)
target_link_libraries(anyblas_core PUBLIC OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
anyblas_strict_warnings(anyblas_core)
# GCC would copy and clear structs with x86's string instructions, whose start takes a quarter of
# a short call's time in the library.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall ANYBLAS_HAS_STRINGOP_STRATEGY)
if(ANYBLAS_HAS_STRINGOP_STRATEGY)
  target_compile_options(anyblas_core PRIVATE -mstringop-strategy=libcall)
endif()

add_library(anyblas $<TARGET_OBJECTS:anyblas_core>)
add_library(anyblas::anyblas ALIAS anyblas)
set_target_properties(anyblas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(anyblas PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(anyblas PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # dlclose() must leave it in place: the driver may yet call back, and its caches would be lost.
  target_link_options(anyblas PRIVATE LINKER:-z,nodelete)
endif()

if(MINGW)
  target_link_options(anyblas PRIVATE -static-libgcc) # or users need the compiler's own DLL
endif()

include(cmake/packaging.cmake)
add_subdirectory(host)

if(BUILD_TESTING)
  enable_testing()
  include(cmake/test_environment.cmake)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(ANYBLAS_DROP_INS)
  add_subdirectory(compat)
endif()
if(ANYBLAS_PROGRAM)
  add_subdirectory(cli)
  if(BUILD_TESTING)
    add_subdirectory(tests/portability)
    add_subdirectory(tests/fuzz)
    add_subdirectory(tests/docs)
    if(ANYBLAS_DROP_INS)
      add_subdirectory(tests/reliability)
    endif()
  endif()
endif()
if(ANYBLAS_PYTHON_MODULE)
  add_subdirectory(python)
endif()
