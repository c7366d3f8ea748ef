file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jfr STATIC ${sources})
target_link_libraries(jfr PUBLIC base)
