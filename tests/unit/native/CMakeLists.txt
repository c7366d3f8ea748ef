jvmprof_unit_tests(agent_static)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_options(native_unwind_test PRIVATE -mbranch-protection=pac-ret)
endif()

# Two builds of one library, with the same layout and different frames.
foreach(variant small large)
  add_library(native_plugin_${variant} MODULE plugins/plugin.c)
  target_compile_options(native_plugin_${variant} PRIVATE -O2 -fno-sanitize=all)
  target_link_options(native_plugin_${variant} PRIVATE -Wl,--build-id)
  string(TOUPPER ${variant} upper)
  foreach(test native_unwind_test native_symbols_test)
    add_dependencies(${test} native_plugin_${variant})
    target_compile_definitions(${test} PRIVATE
                               ${upper}_PLUGIN="$<TARGET_FILE:native_plugin_${variant}>")
  endforeach()
endforeach()
target_compile_definitions(native_plugin_small PRIVATE FRAME_BYTES=200 HIDDEN=plugin_small_part)
target_compile_definitions(native_plugin_large PRIVATE FRAME_BYTES=4000 HIDDEN=plugin_large_part)
