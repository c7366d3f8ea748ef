if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  jvmprof_unit_tests(agent_static)
endif()
