jvmprof_unit_tests(jfr)
