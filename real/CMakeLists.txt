pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
pkg_check_modules(MUNGE REQUIRED IMPORTED_TARGET GLOBAL munge)

# The units name the programs' paths, and `cmake --install --prefix` may yet change those.
foreach(unit evenqd evenqd-agent)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${unit}.service)
  install(CODE "
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    get_filename_component(BINDIR \"${CMAKE_INSTALL_BINDIR}\" ABSOLUTE BASE_DIR \"\${prefix}\")
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/systemd/${unit}.service.in\" \"${made}\" @ONLY)")
  install(FILES ${made} DESTINATION lib/systemd/system)
endforeach()

foreach(folder wire journal net agent controller daemon client)
  add_subdirectory(${folder})
endforeach()
