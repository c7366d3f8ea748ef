jvmprof_unit_tests(analyzer)
target_compile_definitions(command_fuzz PRIVATE
                           RECORDING="${PROJECT_SOURCE_DIR}/tests/recordings/version-2.pb.gz")
