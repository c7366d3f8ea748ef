find_package(Threads REQUIRED)
target_link_libraries(analyzer PUBLIC jfr Threads::Threads)
