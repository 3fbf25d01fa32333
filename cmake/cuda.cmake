# The cuda backend, where there is an nvcc: on the PATH, or named by CUDACXX. Without one,
# sw/lib/src/cuda/absent.c stands in. Only ON lets it stop the build.
set(PYNQKEM_CUDA AUTO CACHE STRING "Build the cuda backend: ON, OFF, or AUTO if it builds here")
string(TOUPPER "${PYNQKEM_CUDA}" wanted)
if(NOT wanted)
  return()
endif()

unset(PYNQKEM_NVCC CACHE) # The PATH may have changed since the last run.
find_program(PYNQKEM_NVCC nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin)
if(wanted STREQUAL "AUTO")
  # A cross build would find the nvcc of the machine that builds, and sanitizers upset the driver.
  if(CMAKE_CROSSCOMPILING OR PYNQKEM_TESTS)
    return()
  endif()
  if(NOT PYNQKEM_CUDA_BUILDS AND (PYNQKEM_NVCC OR CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
    message(STATUS "Trying to build the cuda backend")
    include(${CMAKE_CURRENT_LIST_DIR}/cuda_trial.cmake)
    try_cuda_backend(PYNQKEM_CUDA_BUILDS)
  endif()
  if(NOT PYNQKEM_CUDA_BUILDS)
    return()
  endif()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for Ampere, Ada and Hopper, and PTX from which the driver compiles for later cards.
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
if(PYNQKEM_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  # CMake would hide what an nvcc says that cannot start.
  execute_process(COMMAND ${PYNQKEM_NVCC} --version
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE said)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The cuda backend needs a working nvcc, but ${PYNQKEM_NVCC} fails: ${said}")
  endif()
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "The cuda backend needs nvcc 12 or later, not ${CMAKE_CUDA_COMPILER_VERSION}")
endif()

file(GLOB cuda_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sw/lib/src/cuda/*.cu)
add_library(pynqkem_cuda_objects OBJECT ${cuda_sources})
target_include_directories(pynqkem_cuda_objects PRIVATE sw/lib/include sw/lib/src hls/common)
# These replace the options of the C code, whose warnings nvcc's own output would set off. The
# dialect is among them because CMake before 3.25.2 does not know that nvcc has it.
set_target_properties(pynqkem_cuda_objects PROPERTIES
  COMPILE_OPTIONS
    "-std=c++20;-Xcompiler=-fno-exceptions,-fno-strict-aliasing;-Xptxas=-warn-lmem-usage"
  CUDA_VISIBILITY_PRESET hidden)
set_property(TARGET pynqkem_cuda_objects PROPERTY CUDA_STANDARD) # an enclosing project's
target_compile_definitions(pynqkem_objects PRIVATE PQK_CUDA)

# The runtime is linked in and hidden, so that the library loads where there is no driver.
target_sources(pynqkem PRIVATE $<TARGET_OBJECTS:pynqkem_cuda_objects>)
set_target_properties(pynqkem PROPERTIES
  CUDA_RUNTIME_LIBRARY Static CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
target_link_options(pynqkem PRIVATE LINKER:--exclude-libs,ALL)
