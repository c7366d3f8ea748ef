# Only the JDK's headers are needed. Those of any JDK from 11 on give the same library.
find_program(JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin REQUIRED)
get_filename_component(javac_path ${JAVAC} REALPATH)
get_filename_component(jdk_bin ${javac_path} DIRECTORY)
find_path(JDK_INCLUDE jvmti.h HINTS ${jdk_bin}/../include REQUIRED)

include(hotspot/java.cmake)
include(requests/java.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/agent/(arch|old_glibc)/")
if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})
  message(FATAL_ERROR
          "The agent does not support ${CMAKE_SYSTEM_PROCESSOR}; it needs x86_64 or aarch64.")
endif()
file(GLOB arch_sources CONFIGURE_DEPENDS arch/*.c arch/${CMAKE_SYSTEM_PROCESSOR}/*.c)

# Code that a signal handler can reach: arch/ and every folder named handler/.
set(handler_sources ${sources})
list(FILTER handler_sources INCLUDE REGEX "/agent/(.*/)?handler/")
list(REMOVE_ITEM sources ${handler_sources})
add_library(agent_handler OBJECT ${handler_sources} ${arch_sources})
add_library(agent_rest OBJECT ${sources})
foreach(objects agent_handler agent_rest)
  target_include_directories(${objects} SYSTEM PUBLIC ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
  target_compile_options(${objects} PRIVATE -U_FORTIFY_SOURCE -fno-strict-aliasing)
  target_link_libraries(${objects} PUBLIC profile ${CMAKE_DL_LIBS} pthread)
endforeach()

# The distribution's libunwind.a cannot go into a shared library. Without a position-independent
# one, the agent loads the system's libunwind at run time.
set(JVMPROF_LIBUNWIND "" CACHE PATH "A libunwind to link in, as made by scripts/build-libunwind")
if(JVMPROF_LIBUNWIND)
  set_source_files_properties(native/unwinder_load.c PROPERTIES COMPILE_DEFINITIONS LINKS_LIBUNWIND)
  target_link_libraries(agent_rest PUBLIC
                        ${JVMPROF_LIBUNWIND}/lib/libunwind-${CMAKE_SYSTEM_PROCESSOR}.a
                        ${JVMPROF_LIBUNWIND}/lib/libunwind.a)
endif()

# The same code for the unit tests.
add_library(agent_static STATIC)
target_link_libraries(agent_static PUBLIC agent_handler agent_rest)

add_library(agent MODULE old_glibc/aarch64_on_musl.c)
include(old_glibc/link.cmake)
link_to_old_glibc(agent)
target_link_libraries(agent PRIVATE agent_handler agent_rest)
# "now": lazy binding would run the dynamic linker inside a signal handler.
# "nodelete": handlers and hooks stay in place after a recording ends.
target_link_options(agent PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    -Wl,-z,now -Wl,-z,nodelete -Wl,--as-needed)
set_target_properties(agent PROPERTIES OUTPUT_NAME jvmprof
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
