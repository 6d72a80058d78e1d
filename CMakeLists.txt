cmake_minimum_required(VERSION 3.19)
project(evenq VERSION 0.1.0 LANGUAGES C)

option(EVENQ_TESTS "Build the tests (needs Criterion)" OFF)
option(EVENQ_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(EVENQ_FUZZ "Build the fuzzer (needs clang's libFuzzer)" OFF)
option(EVENQ_WERROR "Make compiler warnings errors" OFF)
option(EVENQ_RACES "Build with ThreadSanitizer, unless EVENQ_SANITIZE is on" OFF)
option(EVENQ_PROFILE "Optimise a release by a training run, which takes a second build" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckIPOSupported)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

# Fused multiply-adds would make priorities, and so schedules, differ between processors.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE EVENQ_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

if(EVENQ_WERROR)
  add_compile_options(-Werror)
endif()
if(EVENQ_FUZZ)
  # Tracing comparisons of numbers takes most of the time, and tells little about text.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
endif()
if(EVENQ_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -O1 -g)
  add_link_options(${sanitizers})
elseif(EVENQ_RACES)
  add_compile_options(-fsanitize=thread -O1 -g)
  add_link_options(-fsanitize=thread)
elseif(EVENQ_COUNTS) # The training's tree; see cmake/profile.cmake.
  add_compile_options(-fprofile-generate=${EVENQ_COUNTS} -fprofile-prefix-path=${PROJECT_BINARY_DIR})
  add_link_options(-fprofile-generate)
elseif(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT EVENQ_TESTS)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  # An event passes through many short functions, and copies structs that it has just written field
  # by field, on which a vector's load would stall.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    add_compile_options(--param=max-inline-insns-auto=100 --param=max-inline-insns-single=300
                        --param=large-stack-frame-growth=100000 -fno-tree-slp-vectorize)
  endif()
  if(EVENQ_PROFILE AND CMAKE_C_COMPILER_ID STREQUAL "GNU"
     AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11 AND NOT CMAKE_CROSSCOMPILING)
    include(cmake/profile.cmake)
  endif()
endif()

# evenq_library(NAME [DEPENDENCY...]): a static library of the C files in the current folder.
function(evenq_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

foreach(folder base policies policies/config workloads sim replay plots real cli)
  add_subdirectory(${folder})
endforeach()

if(COMMAND evenq_profile)
  evenq_profile(evenq_base evenq_policies evenq_workloads evenq_sim evenq_replay)
endif()

add_custom_target(programs DEPENDS evenq evenqd evenqctl)
add_subdirectory(packaging)

if(EVENQ_TESTS OR EVENQ_RACES)
  add_subdirectory(tests/races)
endif()
if(EVENQ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EVENQ_TESTS OR EVENQ_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
