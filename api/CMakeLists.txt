# The jar with which a program names its requests and labels its samples: build/jvmprof-api.jar.
set(api_jar ${PROJECT_BINARY_DIR}/jvmprof-api.jar)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.java)
file(CONFIGURE OUTPUT api.mf
     CONTENT "Automatic-Module-Name: jvmprof\nImplementation-Version: ${PROJECT_VERSION}\n")
add_custom_command(
  OUTPUT ${api_jar}
  COMMAND ${JAVAC} --release 8 -g -Xlint:all,-options -Werror -d classes ${sources}
  COMMAND ${JAR} cfm ${api_jar} api.mf -C classes .
  DEPENDS ${sources} ${CMAKE_CURRENT_BINARY_DIR}/api.mf
  COMMENT "Building the API's jar"
  VERBATIM)
add_custom_target(api_jar ALL DEPENDS ${api_jar})
