find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(Magick REQUIRED IMPORTED_TARGET GraphicsMagick++ libtiff-4 libwebpdemux)
find_library(TIFF_STREAMS tiffxx REQUIRED)
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET liblz4 libzstd)
pkg_check_modules(Hash REQUIRED IMPORTED_TARGET libxxhash)

link_libraries(fmt::fmt Boost::headers)

slicebank_library(io io PUBLIC slicebank::core slicebank::sw PRIVATE PkgConfig::Magick ${TIFF_STREAMS})
slicebank_library(report report OPTIMISE 1 PUBLIC slicebank::io nlohmann_json::nlohmann_json)
add_subdirectory(report/page)
slicebank_library(devices devices OPTIMISE 1 PUBLIC slicebank::report slicebank::axi slicebank::gpu slicebank::smp
    PRIVATE slicebank::fpga tomlplusplus::tomlplusplus)
slicebank_library(banks banks OPTIMISE 1 PUBLIC slicebank::devices)
slicebank_library(run run OPTIMISE 1 PUBLIC slicebank::devices slicebank::dataflow
    PRIVATE slicebank::banks PkgConfig::Hash)
slicebank_library(workloads workloads PUBLIC slicebank::run slicebank::hardware)
slicebank_library(cuda_server cuda/server OPTIMISE 1 PUBLIC slicebank::run PRIVATE PkgConfig::Compression)

slicebank_library(replay commands/replay OPTIMISE 1 PUBLIC slicebank::run PRIVATE slicebank::netlist)
slicebank_library(explore commands/explore OPTIMISE 1 PUBLIC slicebank::workloads)
slicebank_library(regression commands/regression OPTIMISE 1 PUBLIC slicebank::explore)
slicebank_library(cuda commands/cuda OPTIMISE 1 PUBLIC slicebank::explore slicebank::cuda_server)
slicebank_library(systemc_command commands/systemc OPTIMISE 1 PUBLIC slicebank::explore PRIVATE slicebank::api)
slicebank_library(sweep commands/sweep OPTIMISE 1 PRIVATE slicebank::cuda slicebank::systemc_command tomlplusplus::tomlplusplus)
slicebank_library(validate commands/validate OPTIMISE 1 PRIVATE slicebank::explore slicebank::banks)
slicebank_library(cli commands/cli OPTIMISE 1 PUBLIC slicebank::io
    PRIVATE slicebank::replay slicebank::banks slicebank::validate slicebank::cuda slicebank::systemc_command
    slicebank::sweep slicebank::regression CLI11::CLI11)
target_compile_definitions(slicebank_cli PRIVATE SLICEBANK_VERSION="${PROJECT_VERSION}")

add_executable(slicebank commands/cli/main.cpp)
target_link_libraries(slicebank PRIVATE slicebank::cli)
slicebank_warnings(slicebank)
add_subdirectory(cuda/client)
add_subdirectory(cuda/runtime)
add_subdirectory(cuda/blas)
add_subdirectory(cuda/driver)
add_subdirectory(cuda/build)

# The program finds its data at ../share/slicebank, so the build folder is laid out like an installation.
set(data ${PROJECT_BINARY_DIR}/share/slicebank)
set_target_properties(slicebank PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK bin/slicebank ${PROJECT_BINARY_DIR}/slicebank SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/devices/data ${data}/devices SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/traces ${data}/traces SYMBOLIC)

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/slicebank.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(TARGET slicebank POST_BUILD COMMAND slicebank --manual > ${manual} BYPRODUCTS ${manual} VERBATIM)

install(TARGETS slicebank DESTINATION bin)
install(FILES ${manual} DESTINATION share/man/man1)
install(FILES commands/cli/help/completion.bash DESTINATION share/bash-completion/completions RENAME slicebank)
install(DIRECTORY devices/data/ DESTINATION share/slicebank/devices)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/traces DESTINATION share/slicebank)
