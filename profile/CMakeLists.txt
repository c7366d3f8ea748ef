find_program(PROTOC_C protoc-c REQUIRED)
# Static, so that the agent is one file to copy.
find_library(PROTOBUF_C_ARCHIVE libprotobuf-c.a REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/profile)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/profile.pb-c.c ${generated}/profile.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=${generated} profile.proto
  DEPENDS profile.proto)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profile STATIC ${sources} ${generated}/profile.pb-c.c)
target_link_libraries(profile PUBLIC base ${PROTOBUF_C_ARCHIVE} ${ZLIB_ARCHIVE})
