# The library with its CUDA code compiled as C++ against the emulator or, with PYNQKEM_CUDA=ON, by
# nvcc; and the program that compares it with the cpu backend.
cmake_minimum_required(VERSION 3.18)
project(pynqkem_cuda_tests LANGUAGES C CXX)

set(PYNQKEM_CUDA OFF CACHE STRING "")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(root ${PROJECT_SOURCE_DIR}/../..)
add_subdirectory(${root} pynqkem EXCLUDE_FROM_ALL)

if(NOT PYNQKEM_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/sw/lib/src/cuda/*.cu emulator/*.cu)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  add_library(emulated OBJECT ${sources})
  target_include_directories(emulated
    PRIVATE emulator ${root}/sw/lib/include ${root}/sw/lib/src ${root}/hls/common)
  target_compile_options(emulated PRIVATE -x c++ -O1 -fno-strict-aliasing
    -fsanitize=alignment,signed-integer-overflow,shift-exponent -fsanitize-undefined-trap-on-error
    -Werror -Wall -Wextra -Wno-unknown-pragmas -Wno-missing-field-initializers)
  set_target_properties(emulated PROPERTIES
    CXX_STANDARD 20 CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(pynqkem_objects PRIVATE PQK_CUDA)
  target_link_libraries(pynqkem PRIVATE emulated)

  # It calls the backend itself, whose symbols the library hides.
  add_executable(unknown_family unknown_family.c)
  target_include_directories(unknown_family PRIVATE ../lib)
  target_link_libraries(unknown_family PRIVATE pynqkem_objects emulated)
endif()

add_executable(against_cpu against_cpu.c)
target_include_directories(against_cpu PRIVATE ../lib)
target_compile_options(against_cpu PRIVATE -O1 -Werror -Wall -Wextra -Wconversion)
target_link_libraries(against_cpu PRIVATE pynqkem)
