# Compiles the agent's Java code, which embedded.c puts into the library beside ASM.
find_program(JAR jar HINTS ENV JAVA_HOME PATH_SUFFIXES bin REQUIRED)
find_file(ASM_JAR asm.jar PATHS /usr/share/java PATH_SUFFIXES objectweb-asm REQUIRED
          DOC "ASM 9 or later, from the package libasm-java")

set(agent_classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(agent_jar ${CMAKE_CURRENT_BINARY_DIR}/requests.jar)
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/java/*.java)
add_custom_command(
  OUTPUT ${agent_jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${agent_classes}
  COMMAND ${JAVAC} --release 8 -encoding UTF-8 -Xlint:all,-options,-path -Werror -cp ${ASM_JAR}
          -d ${agent_classes} ${java_sources}
  COMMAND ${JAR} cfM ${agent_jar} -C ${agent_classes} jvmprof
  DEPENDS ${java_sources}
  COMMENT "Compiling the agent's Java code"
  VERBATIM)
set_source_files_properties(
  ${CMAKE_CURRENT_LIST_DIR}/embedded.c PROPERTIES
  OBJECT_DEPENDS "${agent_jar};${ASM_JAR}"
  COMPILE_DEFINITIONS
  "AGENT_CLASSES=\"${agent_classes}\";AGENT_JAR=\"${agent_jar}\";ASM_JAR=\"${ASM_JAR}\"")
