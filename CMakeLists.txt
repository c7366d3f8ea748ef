cmake_minimum_required(VERSION 3.20)
project(jvmprof VERSION 0.3.0 LANGUAGES C)

option(JVMPROF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(JVMPROF_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
include(CMakeDependentOption)
cmake_dependent_option(JVMPROF_WEB "Build report and serve (needs Node, clang and wasi-libc)" ON
                       "NOT JVMPROF_SANITIZE;NOT JVMPROF_FUZZ" OFF)
include(CTest)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE JVMPROF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror)
# A char is signed on x86-64 and in WebAssembly, and the answers must be the same on aarch64.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char)
endif()
# Every include names its folder: "profile/java_names.h".
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)

if(JVMPROF_SANITIZE OR JVMPROF_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(JVMPROF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/Testing.cmake)

# Each folder with a CMakeLists.txt is a part of the build.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
