# What is installed beside the program: the models as a CMake package, and the manual. Also the .deb.
include(CMakePackageConfigHelpers)

set(promised api accelerators shared_memory)
get_property(installed GLOBAL PROPERTY SLICEBANK_INSTALLED)
foreach(name IN LISTS installed)
    add_dependencies(slicebank slicebank_${name})  # so that building the program builds all that is installed
    if(name IN_LIST promised)
        set_target_properties(slicebank_${name} PROPERTIES EXPORT_NAME ${name})
        install(TARGETS slicebank_${name} EXPORT slicebank-targets DESTINATION lib INCLUDES DESTINATION include)
    else()
        set_target_properties(slicebank_${name} PROPERTIES EXPORT_NAME internal_${name})
        install(TARGETS slicebank_${name} EXPORT slicebank-targets DESTINATION lib)
    endif()
endforeach()
install(DIRECTORY include/slicebank DESTINATION include)

get_target_property(systemc_build slicebank::systemc SYSTEMC_BUILD)
configure_file(cmake/slicebank-config.cmake.in cmake/slicebank-config.cmake @ONLY)
write_basic_package_version_file(cmake/slicebank-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT slicebank-targets NAMESPACE slicebank:: DESTINATION lib/cmake/slicebank)
install(FILES cmake/systemc.cmake ${PROJECT_BINARY_DIR}/cmake/slicebank-config.cmake
    ${PROJECT_BINARY_DIR}/cmake/slicebank-config-version.cmake DESTINATION lib/cmake/slicebank)

install(FILES README.md DESTINATION share/doc/slicebank)
# The FIR filter is built from the checkout's models.
install(DIRECTORY docs examples DESTINATION share/doc/slicebank PATTERN fir EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT unspecified CACHE STRING "The package's Maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION "Runs algorithms and CUDA programs on simulated FPGAs and GPUs, and reports
cycles, stalls, bank conflicts and power. Includes SystemC models of the
DSP48E1, block RAM and AXI ports as a CMake package.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsystemc-dev, libfmt-dev, pkgconf")  # for find_package
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, g++, gtkwave, make, slurm-client, verilator, yosys")
include(CPack)
