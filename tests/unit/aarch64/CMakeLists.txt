if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  jvmprof_unit_tests(agent_static)
endif()
