if(NOT BUILD_TESTING)
  return()
endif()

file(GLOB groups CONFIGURE_DEPENDS unit/*/CMakeLists.txt e2e/CMakeLists.txt)
foreach(group IN LISTS groups)
  get_filename_component(folder ${group} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
