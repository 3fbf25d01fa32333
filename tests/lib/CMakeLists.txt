add_library(test_support OBJECT exchange.c fake_fabric.c)
target_link_libraries(test_support PUBLIC pynqkem_objects pynqkem_sim_objects)

foreach(name board driver faults generators interface key_checks mlkem_ring randomness ring)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support pynqkem_objects pynqkem_sim_objects)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
