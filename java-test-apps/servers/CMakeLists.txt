# Small servers on the distribution's frameworks, for the tests of requests. Each set is a class
# folder with a file NAME.classpath beside it. A set whose jars are missing is left out.
function(add_servers name release)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "JARS;SOURCES")
  list(TRANSFORM _JARS REPLACE ".+" "/usr/share/java/\\0.jar")
  foreach(jar IN LISTS _JARS)
    if(NOT EXISTS ${jar})
      message(STATUS "No ${jar}: the ${name} test servers are not built")
      return()
    endif()
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(JOIN _JARS ":" jar_path)
  set(class_path ${folder}:${classes}:${jar_path})
  add_custom_command(
    OUTPUT ${name}.classpath
    COMMAND ${JAVAC} --release ${release} -g -Xlint:all,-options,-path,-classfile -Werror
            -cp ${class_path} -d ${folder} ${_SOURCES}
    COMMAND ${CMAKE_COMMAND} -E echo ${class_path} > ${name}.classpath
    DEPENDS ${_SOURCES} test_classes
    COMMENT "Compiling the ${name} test servers"
    VERBATIM)
  add_custom_target(servers_${name} DEPENDS ${name}.classpath)
  add_dependencies(test_apps servers_${name})
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR}/servers)
file(GLOB sources CONFIGURE_DEPENDS ${here}/*.java)
list(REMOVE_ITEM sources ${here}/TomcatSite.java)
add_servers(
  javax 8 SOURCES ${sources}
  JARS jetty9-server jetty9-http jetty9-io jetty9-util jetty9-util-ajax jetty9-servlet
       jetty9-security servlet-api spring3-aop spring3-beans spring3-context spring3-core
       spring3-expression spring3-web spring3-web.servlet commons-logging netty-buffer netty-codec
       netty-codec-http netty-codec-http2 netty-common netty-handler netty-resolver netty-transport
       jctools-core grpc-api grpc-context grpc-core grpc-netty grpc-stub guava perfmark-api)

# The same servlet in the package that the API has had since version 5.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${here}/SiteServlet.java)
file(READ ${here}/SiteServlet.java servlet)
string(REPLACE "javax.servlet" "jakarta.servlet" servlet "${servlet}")
file(CONFIGURE OUTPUT SiteServlet.java CONTENT "${servlet}" @ONLY)
add_servers(
  jakarta 11
  SOURCES ${here}/Main.java ${here}/Endpoints.java ${here}/TomcatSite.java
          ${CMAKE_CURRENT_BINARY_DIR}/SiteServlet.java
  JARS tomcat10-embed-core tomcat10-annotations-api)
