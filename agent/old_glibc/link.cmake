# Lets the agent load on glibc 2.17, whichever glibc it is built on.
#
# glibc 2.34 moved the functions of libpthread and libdl into libc, under a new symbol version. The
# agent is linked against empty stand-ins for those two libraries as they were in 2.17, so it asks
# for the old versions, which every later glibc still has. The stand-ins are not installed.

# stand_in(NAME SUFFIX ROW...): a row is a symbol version on x86-64, then its functions.
function(stand_in name suffix)
  set(code "")
  set(versions "")
  set(all_functions "")
  foreach(row IN LISTS ARGN)
    separate_arguments(functions UNIX_COMMAND ${row})
    list(POP_FRONT functions version)
    list(APPEND all_functions ${functions})
    string(APPEND versions "GLIBC_${version} { ${functions}; };\n")
  endforeach()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64) # its port of glibc began with 2.17
    set(versions "GLIBC_2.17 { ${all_functions}; };\n")
  endif()
  foreach(function IN LISTS all_functions)
    string(APPEND code "void ${function}(void) {}\n")
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/old_glibc)
  file(CONFIGURE OUTPUT ${folder}/${name}.c CONTENT "${code}")
  file(CONFIGURE OUTPUT ${folder}/${name}.map CONTENT "${versions}")
  add_library(old_${name} SHARED ${folder}/${name}.c)
  set_target_properties(
    old_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX ${suffix} LIBRARY_OUTPUT_DIRECTORY ${folder}
    C_VISIBILITY_PRESET default COMPILE_OPTIONS -w LINK_DEPENDS ${folder}/${name}.map
    LINK_OPTIONS "-nostdlib;-Wl,--version-script=${folder}/${name}.map")
endfunction()

stand_in(dl .so.2 "2.2.5 dladdr dlclose dlerror dlopen dlsym dlvsym" "2.3.3 dladdr1 dlinfo")
stand_in(pthread .so.0
         "2.2.5 pthread_attr_getstack pthread_attr_setstacksize pthread_create pthread_detach
                pthread_getattr_np pthread_getspecific pthread_join pthread_key_create
                pthread_mutex_trylock pthread_once pthread_setspecific pthread_sigmask"
         "2.12 pthread_setname_np")

# The tests' JNI libraries use this too, so that the tests can run on glibc 2.17.
function(link_to_old_glibc target)
  target_link_libraries(${target} PRIVATE old_dl old_pthread)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/later_functions.c)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()
