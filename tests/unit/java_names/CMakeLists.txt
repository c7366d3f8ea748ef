jvmprof_unit_tests(profile)
