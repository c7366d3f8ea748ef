pkg_check_modules(XXHASH REQUIRED libxxhash)
target_link_libraries(analyzer PUBLIC ${XXHASH_LINK_LIBRARIES})
