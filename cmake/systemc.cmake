# Makes slicebank::systemc, in slicebank's build and in a project that finds an installed slicebank.
include_guard(GLOBAL)

find_package(PkgConfig REQUIRED)
pkg_check_modules(slicebank_SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc tlm)

# SystemC puts the C++ standard it was built with into a symbol's name, and a program built with
# another fails to link. Reading that name lets C++20 code use whichever library is installed.
function(slicebank_import_systemc)
    list(GET slicebank_SystemC_LINK_LIBRARIES 0 library)
    file(STRINGS ${library} symbol REGEX "sc_api_version_[0-9_]+cxx[0-9]+" LIMIT_COUNT 1)
    if(NOT symbol MATCHES "sc_api_version_([0-9_]+cxx([0-9]+L?))")
        message(FATAL_ERROR "${library} does not name its C++ standard; slicebank needs SystemC 2.3.2 or later")
    endif()

    add_library(slicebank::systemc INTERFACE IMPORTED GLOBAL)
    set_target_properties(slicebank::systemc PROPERTIES INTERFACE_LINK_LIBRARIES PkgConfig::slicebank_SystemC
        INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=${CMAKE_MATCH_2} SYSTEMC_BUILD ${CMAKE_MATCH_1})
endfunction()
slicebank_import_systemc()
