find_package(Threads REQUIRED)
target_link_libraries(analyzer PUBLIC jfr Threads::Threads)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(analyzer PUBLIC ${CSV_LIBRARY})
