# One CTest test for each test_*.py. The system's Python has the distribution's packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

# scripts/test has four slots for each core. A test takes three, so that two cores run two at once.
# These mostly wait and measure no time, so they take two, and one more fits in.
set(mostly_waiting durability faults lock_names push record record_containers rotation unknown_jvm)
# These hold two clocks together to a fraction of a millisecond, so nothing runs beside them.
set(alone gc_pauses)

# Linux shares the processors evenly among sessions, so in a session of its own a test cannot be
# starved by another's many threads. There it gets no Ctrl-C, so it is told when CTest ends.
set(own_session setpriv --pdeathsig INT setsid --wait)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${name})
  add_test(NAME e2e.${name}
           COMMAND ${own_session} ${SYSTEM_PYTHON} -m pytest -q -p no:cacheprovider
                   --basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name} ${file})
  set(slots 3)
  if(name IN_LIST mostly_waiting)
    set(slots 2)
  endif()
  set_tests_properties(e2e.${name} PROPERTIES LABELS e2e TIMEOUT 900 PROCESSORS ${slots}
                       ENVIRONMENT JVMPROF_BUILD=${PROJECT_BINARY_DIR})
  if(name IN_LIST alone)
    set_tests_properties(e2e.${name} PROPERTIES RUN_SERIAL TRUE)
  endif()
endforeach()

# For test_library.py.
file(GENERATE OUTPUT handler_objects.txt CONTENT "$<TARGET_OBJECTS:agent_handler>")
add_executable(foreign_jvm foreign_jvm.c)
target_include_directories(foreign_jvm SYSTEM PRIVATE ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
target_link_libraries(foreign_jvm PRIVATE ${CMAKE_DL_LIBS})

# For test_large_recordings.py and the benchmarks.
add_executable(busy_service busy_service.c)
target_link_libraries(busy_service PRIVATE profile m)

# For platforms/test_old_host.py.
add_executable(old_kernel old_kernel.c)

# For test_faults.py, test_out_of_memory.py and the benchmarks. Other programs load these, so they
# are never sanitized.
foreach(name IN ITEMS empty_agent failing_allocation fault_injection refusing_agent)
  add_library(${name} MODULE ${name}.c)
  target_include_directories(${name} SYSTEM PRIVATE ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endforeach()
