cmake_minimum_required(VERSION 3.18)
project(pynqkem LANGUAGES C)

option(PYNQKEM_TESTS "Build the C tests, with sanitizers, and with warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla)
if(PYNQKEM_TESTS)
  add_compile_options(-Werror -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Each library is made of an object library, through which the tests reach its hidden symbols.
add_library(pynqkem_objects OBJECT
  sw/lib/src/common/error.c
  sw/lib/src/common/secret.c
  sw/lib/src/cpu/aes.c
  sw/lib/src/cpu/cpu.c
  sw/lib/src/cpu/frodo_jobs.c
  sw/lib/src/cpu/frodo_matrix.c
  sw/lib/src/cpu/frodo_sample.c
  sw/lib/src/cpu/keccak.c
  sw/lib/src/cpu/mlkem_codec.c
  sw/lib/src/cpu/mlkem_jobs.c
  sw/lib/src/cpu/mlkem_ring.c
  sw/lib/src/cpu/mlkem_sample.c
  sw/lib/src/cpu/newhope_codec.c
  sw/lib/src/cpu/newhope_jobs.c
  sw/lib/src/cpu/newhope_ring.c
  sw/lib/src/cpu/newhope_sample.c
  sw/lib/src/cpu/trivium.c
  sw/lib/src/fpga/dma.c
  sw/lib/src/fpga/driver.c
  sw/lib/src/fpga/packet.c
  sw/lib/src/kem/frodo_kem.c
  sw/lib/src/kem/kem.c
  sw/lib/src/kem/mlkem_kem.c
  sw/lib/src/kem/newhope_kem.c
  sw/lib/src/kem/scheme.c
  sw/lib/src/kem/steps.c)
target_include_directories(pynqkem_objects PUBLIC sw/lib/include sw/lib/src hls/common)
add_library(pynqkem SHARED $<TARGET_OBJECTS:pynqkem_objects>)
target_include_directories(pynqkem INTERFACE sw/lib/include)

add_library(pynqkem_sim_objects OBJECT hw/sim/axi_dma.c hw/sim/board.c hw/sim/dram.c)
target_include_directories(pynqkem_sim_objects
  PUBLIC hw/sim hw/hlsflow/harness sw/lib/include sw/lib/src)
add_library(pynqkem_sim SHARED $<TARGET_OBJECTS:pynqkem_sim_objects>)

if(SKBUILD)
  # One suffix on every system, so that Python need not search.
  set_target_properties(pynqkem pynqkem_sim PROPERTIES SUFFIX .so)
  install(TARGETS pynqkem pynqkem_sim LIBRARY DESTINATION pynqkem/lib)
  install(FILES sw/lib/include/pynqkem.h DESTINATION pynqkem/include)
  # An editable install reads these from the checkout, so that edits take effect at once.
  if(NOT SKBUILD_STATE STREQUAL "editable")
    install(DIRECTORY hls overlays DESTINATION pynqkem/data)
    install(DIRECTORY hw/rtl DESTINATION hlsflow)
  endif()
endif()

if(PYNQKEM_TESTS)
  enable_testing()
  add_subdirectory(tests/lib)
endif()
