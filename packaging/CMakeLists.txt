# Installing, and the .deb and .tar.gz packages.
include(GNUInstallDirs)

# The command looks for the agent in ../lib/jvmprof, so a prefix can be moved as a whole.
install(TARGETS jvmprof DESTINATION bin)
install(TARGETS agent DESTINATION lib/jvmprof)
install(FILES ${PROJECT_BINARY_DIR}/jvmprof-api.jar DESTINATION ${CMAKE_INSTALL_DATADIR}/java)

# The manual page is made of the commands' own help. A sanitized build is never installed.
set(manual ${CMAKE_CURRENT_BINARY_DIR}/jvmprof.1.gz)
add_custom_command(
  OUTPUT ${manual}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual ${PROJECT_VERSION} ${manual}
          ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:jvmprof>
  DEPENDS jvmprof make-manual jvmprof.1.in)
if(NOT JVMPROF_SANITIZE AND NOT JVMPROF_FUZZ)
  add_custom_target(manual ALL DEPENDS ${manual})
endif()
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES completion.bash RENAME jvmprof
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES _jvmprof
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/ARCHITECTURE.md
              ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The licences of the code that is linked in statically or embedded in the agent or the page.
set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
foreach(library libprotobuf-c-dev zlib1g-dev libiberty-dev libasm-java wasi-libc)
  install(FILES /usr/share/doc/${library}/copyright RENAME ${library}
          DESTINATION ${licences} OPTIONAL)
endforeach()
foreach(module uplot @dagrejs/dagre @dagrejs/graphlib)
  get_filename_component(name ${module} NAME)
  install(FILES ${PROJECT_SOURCE_DIR}/web/node_modules/${module}/LICENSE RENAME ${name}
          DESTINATION ${licences} OPTIONAL)
endforeach()

if(JVMPROF_LIBUNWIND)
  install(FILES ${JVMPROF_LIBUNWIND}/COPYING RENAME libunwind DESTINATION ${licences})
else()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libunwind8)
endif()

# The .tar.gz brings the analyzer's libraries with it.
add_executable(launcher EXCLUDE_FROM_ALL launcher.c)
target_link_options(launcher PRIVATE -static -s)
configure_file(bundle.cmake.in bundle.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME jvmprof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The jvmprof maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "JVM profiler for CPU, wall time, allocation, locks and GC")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "An agent records them on one clock into a pprof file.
The jvmprof command tells what changed between two moments, and which line did it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(CMAKE_CROSSCOMPILING)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
