pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC evenq_base PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC
  EVENQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}" EVENQ_BINARY_DIR="${PROJECT_BINARY_DIR}"
  EVENQ_PROGRAM="${PROJECT_BINARY_DIR}/evenq")

# evenq_tests(FOLDER LIBRARY...): the program test_FOLDER, of the C files in that folder.
function(evenq_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endfunction()

evenq_tests(base evenq_base)
evenq_tests(tree)
evenq_tests(core evenq_policies)
evenq_tests(reference evenq_config)
evenq_tests(config evenq_config)
evenq_tests(requests evenq_config)
evenq_tests(workloads evenq_workloads)
evenq_tests(sim evenq_sim)
evenq_tests(replay evenq_replay)
evenq_tests(plots evenq_plots)
evenq_tests(cli PkgConfig::JANSSON PkgConfig::SQLITE)
add_dependencies(test_cli man_pages)
evenq_tests(scenarios PkgConfig::JANSSON)
target_sources(test_scenarios PRIVATE cli/checks.c)
evenq_tests(testbed evenq_sim)
target_sources(test_testbed PRIVATE cli/checks.c)
add_dependencies(test_testbed programs)
evenq_tests(fidelity evenq_replay)
target_sources(test_fidelity PRIVATE cli/checks.c)

evenq_tests(report evenq_plots PkgConfig::JANSSON)
target_sources(test_report PRIVATE cli/checks.c)
add_test(NAME browser COMMAND /usr/bin/python3 -E -B
  ${CMAKE_CURRENT_SOURCE_DIR}/report/in_browser.py $<TARGET_FILE:evenq>)
set_tests_properties(browser PROPERTIES SKIP_RETURN_CODE 77)

foreach(folder agent clients live)
  add_subdirectory(${folder})
endforeach()
