# Programs to profile. Everything lands in build/java-test-apps.
add_custom_target(test_apps ALL)

# The folder javaN/ holds the programs that need the API of Java N. All share one class folder.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(api_jar ${PROJECT_BINARY_DIR}/jvmprof-api.jar)
set(earlier_stamps)
foreach(release 8 11)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS java${release}/*.java)
  if(sources)
    add_custom_command(
      OUTPUT java${release}.stamp
      COMMAND ${JAVAC} --release ${release} -g -encoding UTF-8 -Xlint:all,-options,-path -Werror
              -cp ${classes}:${api_jar} -d ${classes} ${sources}
      COMMAND ${CMAKE_COMMAND} -E touch java${release}.stamp
      DEPENDS ${sources} ${earlier_stamps} api_jar
      COMMENT "Compiling the Java ${release} test programs"
      VERBATIM)
    list(APPEND earlier_stamps java${release}.stamp)
  endif()
endforeach()
add_custom_target(test_classes DEPENDS ${earlier_stamps})
add_dependencies(test_apps test_classes)

add_subdirectory(servers)

# Each jni/NAME.c becomes libNAME.so. A JVM loads them, so they are never sanitized.
file(GLOB libraries CONFIGURE_DEPENDS jni/*.c)
foreach(source IN LISTS libraries)
  get_filename_component(name ${source} NAME_WE)
  add_library(jni_${name} MODULE ${source})
  link_to_old_glibc(jni_${name})
  target_include_directories(jni_${name} SYSTEM PRIVATE ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
  target_compile_options(jni_${name} PRIVATE -fno-sanitize=all -Wno-missing-prototypes)
  target_link_options(jni_${name} PRIVATE -fno-sanitize=all -Wl,--build-id)
  target_link_libraries(jni_${name} PRIVATE ${CMAKE_DL_LIBS} pthread)
  set_target_properties(jni_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(test_apps jni_${name})
endforeach()

# The demo service, on the distribution's libraries. Without them it is left out.
set(demo_jars jetty9-server jetty9-servlet jetty9-security jetty9-http jetty9-io jetty9-util
              jetty9-util-ajax servlet-api jackson-annotations jackson-core jackson-databind h2)
list(TRANSFORM demo_jars REPLACE ".+" "/usr/share/java/\\0.jar")
foreach(jar IN LISTS demo_jars)
  if(NOT EXISTS ${jar})
    message(STATUS "No ${jar}: the demo service is not built")
    return()
  endif()
endforeach()

list(JOIN demo_jars ":" class_path)
list(JOIN demo_jars "\n  " manifest_path)
file(CONFIGURE OUTPUT demo.mf CONTENT "Main-Class: demo.Service\nClass-Path: ${manifest_path}\n")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS demo/*.java)
add_custom_command(
  OUTPUT demo.jar
  COMMAND ${JAVAC} --release 8 -g -Xlint:all,-options,-path -Werror -cp ${class_path} -d demo
          ${sources}
  COMMAND ${JAR} cfm demo.jar demo.mf -C demo .
  DEPENDS ${sources} ${CMAKE_CURRENT_BINARY_DIR}/demo.mf
  COMMENT "Building the demo service"
  VERBATIM)
add_custom_target(demo_service DEPENDS demo.jar)
add_dependencies(test_apps demo_service)
