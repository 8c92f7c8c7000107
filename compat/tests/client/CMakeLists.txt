# Programs as users of the original libraries write them.
cmake_minimum_required(VERSION 3.21)
project(client C CXX)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wconversion -Werror)

find_package(CLBlast 1.5 REQUIRED)
find_package(clBLAS REQUIRED)
add_executable(opencl_client opencl_client.cpp)
target_link_libraries(opencl_client clblast ${CLBLAS_LIBRARIES})
