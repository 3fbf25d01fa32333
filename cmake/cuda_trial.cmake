# Sets `result` to whether the cuda backend builds here. CMake cannot recover from a language or a
# source that fails, so another CMake configures and builds the library first, with our settings.
function(try_cuda_backend result)
  set(folder ${PROJECT_BINARY_DIR}/cuda-trial)
  file(REMOVE_RECURSE ${folder})
  get_cmake_property(names VARIABLES)
  set(of_a_tool "(C|CUDA|SHARED_LINKER)_(COMPILER|COMPILER_ARG1|HOST_COMPILER|ARCHITECTURES|FLAGS.*)")
  list(FILTER names INCLUDE REGEX "^CMAKE_(BUILD_TYPE|MAKE_PROGRAM|TOOLCHAIN_FILE|${of_a_tool})$")
  set(settings "set(PYNQKEM_CUDA ON CACHE STRING \"\")\n")
  foreach(name IN LISTS names)
    string(APPEND settings "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
  endforeach()
  file(WRITE ${folder}/settings.cmake "${settings}")

  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE said
    COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -C ${folder}/settings.cmake
      -S ${PROJECT_SOURCE_DIR} -B ${folder})
  foreach(target pynqkem_cuda_objects pynqkem)
    if(status EQUAL 0)
      # Ninja reports a compiler's errors on standard output.
      execute_process(RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said
        COMMAND ${CMAKE_COMMAND} --build ${folder} --target ${target} --parallel ${cores})
    endif()
  endforeach()
  file(REMOVE_RECURSE ${folder})

  if(status EQUAL 0)
    set(${result} TRUE CACHE INTERNAL "")
  else()
    # Nothing is cached, so the next run tries again.
    message(WARNING "Going on without the cuda backend, which does not build here:\n${said}")
  endif()
endfunction()
