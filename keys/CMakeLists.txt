add_library(keys STATIC key_index.c)
