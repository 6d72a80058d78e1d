file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(evenq_client STATIC ${sources})
target_link_libraries(evenq_client PUBLIC evenq_wire evenq_config)

add_executable(evenqctl main.c)
target_link_libraries(evenqctl PRIVATE evenq_client)
set_target_properties(evenqctl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS evenqctl)

# Relative links, so that the build tree and the installed one can both be moved.
set(compat ${CMAKE_INSTALL_LIBEXECDIR}/evenq/compat)
get_filename_component(from ${compat} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH installed ${from} ${CMAKE_INSTALL_FULL_BINDIR}/evenqctl)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat ${CMAKE_CURRENT_BINARY_DIR}/links)
foreach(name sbatch srun salloc squeue scancel sinfo sacct scontrol sprio sshare snodes
             oarsub oarstat oardel oarnodes oarhold oarresume)
  file(CREATE_LINK ../evenqctl ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
  file(CREATE_LINK ${installed} ${CMAKE_CURRENT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/links/${name} DESTINATION ${compat})
endforeach()
