# Compiles the class that walker_check.c puts into the library.
set(probe_source ${CMAKE_CURRENT_LIST_DIR}/java/jvmprof/WalkerProbe.java)
set(probe_class ${CMAKE_CURRENT_BINARY_DIR}/probe/jvmprof/WalkerProbe.class)
add_custom_command(
  OUTPUT ${probe_class}
  COMMAND ${JAVAC} --release 8 -encoding UTF-8 -Xlint:all,-options -Werror
          -d ${CMAKE_CURRENT_BINARY_DIR}/probe ${probe_source}
  DEPENDS ${probe_source}
  COMMENT "Compiling the walker's probe"
  VERBATIM)
set_source_files_properties(
  ${CMAKE_CURRENT_LIST_DIR}/walker_check.c PROPERTIES
  OBJECT_DEPENDS ${probe_class}
  COMPILE_DEFINITIONS "PROBE_CLASS=\"${probe_class}\"")
