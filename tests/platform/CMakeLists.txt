find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Fftw REQUIRED IMPORTED_TARGET fftw3)

slicebank_test(hough_tests hough slicebank::workloads)
# Beside the program, to find the devices as it does.
set_target_properties(hough_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

slicebank_test(api_tests api slicebank::api slicebank::devices)
set_target_properties(api_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

slicebank_test(dataflow_tests dataflow slicebank::workloads)

slicebank_test(cli_tests cli slicebank::report PkgConfig::Fftw)
set_target_properties(cli_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(cli_tests slicebank)
target_compile_definitions(cli_tests PRIVATE
    SLICEBANK_BUILD="${PROJECT_BINARY_DIR}" SLICEBANK_SOURCE="${PROJECT_SOURCE_DIR}")

add_subdirectory(cuda)
add_subdirectory(rtl)
