# Builds page.html and engine.wasm, which analyzer/serve embeds.
if(NOT JVMPROF_WEB)
  return()
endif()

find_program(NPM npm)
find_program(NODE node)
find_program(WASM_CLANG clang)
find_path(WASI_LIBRARIES crt1-reactor.o PATHS /usr/lib/wasm32-wasi)
if(NOT NPM OR NOT NODE OR NOT WASM_CLANG OR NOT WASI_LIBRARIES)
  message(FATAL_ERROR "The page needs Node, npm, clang, lld and wasi-libc (see "
                      "scripts/packages.txt). -DJVMPROF_WEB=OFF builds the rest without them.")
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(out ${CMAKE_CURRENT_BINARY_DIR})

set(modules ${here}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${modules}
  COMMAND ${NPM} ci --no-audit --no-fund --ignore-scripts --silent
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${here})

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${out}/page.html
  COMMAND ${NODE} bundle.js page ${out}
  DEPENDS ${modules} bundle.js ${page_sources}
  WORKING_DIRECTORY ${here})

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.c ${PROJECT_SOURCE_DIR}/base/*.c
     ${PROJECT_SOURCE_DIR}/analyzer/engine/*.c ${PROJECT_SOURCE_DIR}/profile/*_kinds.c
     ${PROJECT_SOURCE_DIR}/profile/lock_classes.c ${PROJECT_SOURCE_DIR}/profile/memory_parts.c)
set(wasm ${WASM_CLANG} --target=wasm32-wasi --sysroot=/usr -O2 -msimd128 -mbulk-memory -mnontrapping-fptoint
         -ftls-model=local-exec)
foreach(source IN LISTS engine_sources)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  list(APPEND objects ${out}/${name}.o)
  add_custom_command(
    OUTPUT ${out}/${name}.o
    COMMAND ${wasm} -std=c11 -D_GNU_SOURCE -Wall -Werror -nostdlibinc
            -isystem /usr/include/wasm32-wasi -I${PROJECT_SOURCE_DIR} -MD -MF ${out}/${name}.d
            -c ${source} -o ${out}/${name}.o
    DEPENDS ${source}
    DEPFILE ${out}/${name}.d)
endforeach()
add_custom_command(
  OUTPUT ${out}/engine.wasm
  COMMAND ${wasm} -mexec-model=reactor ${objects} -o ${out}/engine.wasm
          -Wl,--strip-all,--stack-first,-z,stack-size=1048576,--export=malloc
          -Wl,--export=engine_load,--export=engine_ask,--export=engine_answer_size
  DEPENDS ${objects})

add_custom_target(page DEPENDS ${out}/page.html ${out}/engine.wasm)

if(BUILD_TESTING)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/*.ts)
  add_custom_command(
    OUTPUT ${out}/tests/views.test.cjs
    COMMAND ${NODE} bundle.js tests ${out}/tests
    DEPENDS bundle.js ${test_sources} ${page_sources}
    WORKING_DIRECTORY ${here})
  add_custom_target(page_tests ALL DEPENDS ${out}/tests/views.test.cjs)
  add_dependencies(page_tests page)
endif()
