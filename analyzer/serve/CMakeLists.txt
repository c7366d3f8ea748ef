if(NOT JVMPROF_WEB)
  return()
endif()

pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd)
target_link_libraries(analyzer PUBLIC ${MICROHTTPD_LINK_LIBRARIES} resolv)

set(assets ${PROJECT_BINARY_DIR}/web)
add_dependencies(analyzer page)
set_source_files_properties(
  assets.c TARGET_DIRECTORY analyzer
  PROPERTIES COMPILE_DEFINITIONS ASSET_FOLDER="${assets}"
             OBJECT_DEPENDS "${assets}/page.html;${assets}/engine.wasm")
