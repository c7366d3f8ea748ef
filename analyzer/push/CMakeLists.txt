find_program(PROTOC_C protoc-c REQUIRED)
pkg_check_modules(CURL REQUIRED libcurl>=7.66)

set(generated ${PROJECT_BINARY_DIR}/generated/analyzer/push)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/push.pb-c.c ${generated}/push.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=${generated} push.proto
  DEPENDS push.proto)
add_library(push_messages STATIC ${generated}/push.pb-c.c)
target_link_libraries(push_messages PUBLIC profile)

target_link_libraries(analyzer PUBLIC push_messages ${CURL_LINK_LIBRARIES})
