pkg_check_modules(SQLITE REQUIRED sqlite3>=3.35)
target_link_libraries(analyzer PUBLIC ${SQLITE_LINK_LIBRARIES})
