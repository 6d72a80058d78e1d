# Profile-guided optimisation: evenq is first built with counters, in a tree of its own, and given
# the work of the script `train`. The counts then tell the compiler what to inline and which way
# branches go. They change no result.
#
# Included, this file sets that up. Run as a script, it does the training.

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  file(REMOVE_RECURSE ${TREE}/counts)
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${TREE} -G ${GENERATOR}
                          -C ${TREE}/options.cmake
                  OUTPUT_QUIET RESULT_VARIABLE failed)
  if(NOT failed)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS
                            ${CMAKE_COMMAND} --build ${TREE} --target evenq --parallel ${cores}
                    OUTPUT_QUIET RESULT_VARIABLE failed)
  endif()
  if(NOT failed)
    execute_process(COMMAND ${SOURCE}/cmake/train ${TREE}/evenq ${SOURCE}/examples/whatif-fifo
                    WORKING_DIRECTORY ${TREE} RESULT_VARIABLE failed)
  endif()
  if(failed)
    file(REMOVE_RECURSE ${TREE}/counts)
    message(WARNING "The training failed, so evenq will be somewhat slower. "
                    "-DEVENQ_PROFILE=OFF builds without trying.")
  endif()
  file(TOUCH ${TREE}/trained)
  return()
endif()

set(training ${PROJECT_BINARY_DIR}/training)
file(CONFIGURE OUTPUT ${training}/options.cmake @ONLY CONTENT [[
set(CMAKE_C_COMPILER [=[@CMAKE_C_COMPILER@]=] CACHE STRING "")
set(CMAKE_C_FLAGS [=[@CMAKE_C_FLAGS@]=] CACHE STRING "" FORCE)
set(CMAKE_PREFIX_PATH [=[@CMAKE_PREFIX_PATH@]=] CACHE STRING "" FORCE)
set(EVENQ_COUNTS [=[@training@/counts]=] CACHE STRING "" FORCE)
]])

# Code that the training never reaches is compiled as usual. The counts need correcting because
# the threads of `validate` race for them.
set(profile_options -fprofile-use=${training}/counts -fprofile-prefix-path=${PROJECT_BINARY_DIR}
    -fprofile-partial-training -fprofile-correction
    -Wno-missing-profile -Wno-error=coverage-mismatch)

# evenq_profile(TARGET...): compiles these by the counts, and anew whenever those change.
function(evenq_profile)
  foreach(target ${ARGN})
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    file(GLOB_RECURSE headers ${folder}/*.h)
    list(APPEND all_files ${sources} ${headers})
    set_source_files_properties(${sources} TARGET_DIRECTORY ${target}
                                PROPERTIES OBJECT_DEPENDS ${training}/trained)
    target_compile_options(${target} PRIVATE ${profile_options})
    add_dependencies(${target} training_run)
  endforeach()
  add_custom_command(OUTPUT ${training}/trained
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DTREE=${training}
            -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${all_files} ${PROJECT_SOURCE_DIR}/cmake/train ${training}/options.cmake
    COMMENT "Building and training an instrumented evenq" VERBATIM)
  add_custom_target(training_run DEPENDS ${training}/trained)
endfunction()
