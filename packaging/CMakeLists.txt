# The man pages are what the programs' --help prints, so a build for another machine has none.
if(NOT CMAKE_CROSSCOMPILING)
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(OUTPUT ${pages}/evenq.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-pages ${PROJECT_BINARY_DIR} ${pages}
    DEPENDS evenq evenqd evenqctl man-pages help-to-man.awk
    COMMENT "Writing the man pages" VERBATIM)
  add_custom_target(man_pages ALL DEPENDS ${pages}/evenq.1)
  install(DIRECTORY ${pages} TYPE MAN)
endif()

foreach(program evenq evenqd evenqctl)
  install(FILES completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

install(FILES ../README.md copyright TYPE DOC)
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(EVENQ_MAINTAINER "evenq maintainers <maintainers@evenq.invalid>" CACHE STRING
    "The .deb's Maintainer field")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT ${EVENQ_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "try scheduling policies on a GPU cluster's own history")
set(CPACK_PACKAGE_DESCRIPTION [[
evenq replays a Slurm or OAR cluster's history under another scheduling
policy, and shows what that would have done to each user. evenqd runs the
same policy live, and evenqctl is its client.]])
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/compress.cmake)
# With DESTDIR, the systemd units name /usr/bin, and not the folder where the package is staged.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# What the linker cannot tell of: the plots' fonts, and the zones of --tz.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, fonts-droid-fallback, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "munge, bash-completion, parallel, sqlite3")
include(CPack)
