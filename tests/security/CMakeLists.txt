# The library as its own CMakeLists.txt builds it, and the programs that examine it. conftest.py
# configures this once for each processor, compiler and level of optimisation.
cmake_minimum_required(VERSION 3.18)
project(pynqkem_security LANGUAGES C)

set(PYNQKEM_CUDA OFF CACHE STRING "")
add_subdirectory(../.. library EXCLUDE_FROM_ALL)
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(pynqkem_objects PUBLIC PQK_VALGRIND)
endif()

add_library(support OBJECT subjects.c ../lib/exchange.c ../lib/fake_fabric.c ../lib/kernels_only.c)
target_include_directories(support PUBLIC ../lib)
target_link_libraries(support PUBLIC pynqkem_objects pynqkem_sim_objects)

# The program stands between the library and each function that follows its name.
function(add_examiner name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE support pynqkem_objects pynqkem_sim_objects)
  list(TRANSFORM ARGN PREPEND "LINKER:--wrap=")
  target_link_options(${name} PRIVATE ${ARGN})
endfunction()

add_examiner(taint pqk_group_pke)
add_examiner(residue malloc calloc aligned_alloc free pthread_create pqk_wipe pqk_wipe_stack)

add_library(planted_division OBJECT planted_division.c)
