file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(entry|entry_regex|finds)\\.c$")
add_library(fuzz_targets STATIC ${sources} ${PROJECT_SOURCE_DIR}/cli/options.c)
target_link_libraries(fuzz_targets PUBLIC evenq_replay evenq_controller evenq_client)

# Without libFuzzer there is no main, but the entry is still compiled and linted.
if(EVENQ_FUZZ)
  add_executable(fuzzer entry.c entry_regex.c)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=regcomp,--wrap=regfree)
else()
  add_library(fuzzer OBJECT entry.c entry_regex.c)
endif()
target_link_libraries(fuzzer PRIVATE fuzz_targets)

if(EVENQ_TESTS)
  add_executable(test_fuzz finds.c)
  target_link_libraries(test_fuzz PRIVATE test_support fuzz_targets)
  add_test(NAME fuzz COMMAND test_fuzz)
endif()
