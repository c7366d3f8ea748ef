pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_library(IBERTY_ARCHIVE libiberty.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

# A file NAME_KIND.c, in any folder here, defines `const struct TYPE NAME_KIND`. This lists them
# all, by name, in the NULL-terminated table all_KINDs.
function(generate_registry kind type header)
  set(names "")
  foreach(source IN LISTS sources)
    if(source MATCHES "/([a-z0-9_]+_${kind})\\.c$")
      list(APPEND names ${CMAKE_MATCH_1})
    endif()
  endforeach()
  list(SORT names)
  set(text "#include \"${header}\"\n")
  set(rows "")
  foreach(name IN LISTS names)
    string(APPEND text "extern const struct ${type} ${name};\n")
    string(APPEND rows "&${name}, ")
  endforeach()
  string(APPEND text "const struct ${type} *const all_${kind}s[] = {${rows}0};\n")
  set(table ${PROJECT_BINARY_DIR}/generated/analyzer/all_${kind}s.c)
  file(CONFIGURE OUTPUT ${table} CONTENT "${text}")
  target_sources(analyzer PRIVATE ${table})
endfunction()

add_library(analyzer STATIC ${sources})
target_link_libraries(analyzer PUBLIC profile PkgConfig::JANSSON ${IBERTY_ARCHIVE} m)
generate_registry(command command analyzer/cli/command.h)
generate_registry(reader reader analyzer/input/reader.h)
generate_registry(export export_format analyzer/exports/export_format.h)

add_executable(jvmprof main.c)
target_link_libraries(jvmprof PRIVATE analyzer)
set_target_properties(jvmprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A folder that needs a library of its own links it to `analyzer` in its CMakeLists.txt.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
