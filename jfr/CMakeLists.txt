file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jfr STATIC ${sources})
