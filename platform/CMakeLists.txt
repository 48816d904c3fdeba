find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(Magick REQUIRED IMPORTED_TARGET GraphicsMagick++)
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET liblz4 libzstd)

link_libraries(fmt::fmt Boost::headers)

slicebank_library(io io PUBLIC slicebank::core slicebank::sw PRIVATE PkgConfig::Magick)
slicebank_library(report report PUBLIC slicebank::io nlohmann_json::nlohmann_json)
add_subdirectory(report/page)
slicebank_library(devices devices PUBLIC slicebank::report slicebank::axi slicebank::gpu slicebank::smp
    PRIVATE slicebank::fpga tomlplusplus::tomlplusplus)
slicebank_library(dataflow dataflow PUBLIC slicebank::fpga)
# The words that a search chooses must not depend on the CPU that the compiler aims at.
target_compile_options(slicebank_dataflow PRIVATE -ffp-contract=off -fno-math-errno)
slicebank_library(workloads workloads PUBLIC slicebank::devices slicebank::dataflow PRIVATE slicebank::banks)
slicebank_library(replay replay PUBLIC slicebank::io slicebank::fpga)
slicebank_library(explore explore PUBLIC slicebank::report PRIVATE slicebank::workloads)
slicebank_library(banks banks PUBLIC slicebank::devices)
slicebank_library(cudart cudart/simulator PUBLIC slicebank::report
    PRIVATE slicebank::explore slicebank::banks slicebank::workloads PkgConfig::Compression)
slicebank_library(sweep sweep
    PRIVATE slicebank::explore slicebank::cudart slicebank::workloads tomlplusplus::tomlplusplus)
slicebank_library(validate validate PRIVATE slicebank::explore slicebank::banks slicebank::workloads)

add_executable(slicebank cli/main.cpp cli/command_line.cpp)
target_link_libraries(slicebank PRIVATE
    slicebank::explore slicebank::replay slicebank::banks slicebank::validate slicebank::cudart slicebank::sweep
    CLI11::CLI11)
target_compile_definitions(slicebank PRIVATE SLICEBANK_VERSION="${PROJECT_VERSION}")
slicebank_warnings(slicebank)
add_subdirectory(cudart/library)
add_subdirectory(cli/help)

# No time is spent in these, and their libraries take twice as long to compile fully optimised.
foreach(target slicebank slicebank_explore slicebank_devices slicebank_banks slicebank_validate slicebank_cudart
        slicebank_report slicebank_sweep)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# The program finds its data at ../share/slicebank, so the build folder is laid out like an installation.
set(data ${PROJECT_BINARY_DIR}/share/slicebank)
set_target_properties(slicebank PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK bin/slicebank ${PROJECT_BINARY_DIR}/slicebank SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/devices ${data}/devices SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/traces ${data}/traces SYMBOLIC)

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/slicebank.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(TARGET slicebank POST_BUILD COMMAND slicebank --manual > ${manual} BYPRODUCTS ${manual} VERBATIM)

install(TARGETS slicebank DESTINATION bin)
install(FILES ${manual} DESTINATION share/man/man1)
install(DIRECTORY devices DESTINATION share/slicebank FILES_MATCHING PATTERN *.toml)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/traces DESTINATION share/slicebank)
