pkg_check_modules(LIBZIP REQUIRED libzip)
target_link_libraries(analyzer PUBLIC ${LIBZIP_LINK_LIBRARIES})
