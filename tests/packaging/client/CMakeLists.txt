# A user's project. It gets anyblas from ANYBLAS_FOLDER, from ANYBLAS_URL, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(client C)
include(CTest)

if(ANYBLAS_FOLDER)
  add_subdirectory(${ANYBLAS_FOLDER} anyblas)
elseif(ANYBLAS_URL)
  include(FetchContent)
  FetchContent_Declare(anyblas GIT_REPOSITORY ${ANYBLAS_URL} GIT_TAG ${ANYBLAS_COMMIT})
  FetchContent_MakeAvailable(anyblas)
else()
  find_package(anyblas 0.1 REQUIRED)
endif()

add_executable(gemm gemm.c)
target_link_libraries(gemm PRIVATE anyblas::anyblas)

if(TARGET test_support OR TARGET anyblas_cli OR (ANYBLAS_URL AND BUILD_SHARED_LIBS))
  message(FATAL_ERROR "anyblas has brought its own tests, program or settings into this project")
endif()
