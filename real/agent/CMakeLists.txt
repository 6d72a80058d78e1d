evenq_library(evenq_agent evenq_wire PkgConfig::UV)

install(PROGRAMS ../hooks/containers-epilog.sh ../hooks/containers-label.sh
        DESTINATION ${CMAKE_INSTALL_DATADIR}/evenq/hooks)
install(FILES ../hooks/gpu_setVisibleDevices.sh DESTINATION libexec/evenq/compat)
