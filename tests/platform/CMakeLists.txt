find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(Fftw REQUIRED IMPORTED_TARGET fftw3)

# As slicebank_test, for tests that run the program.
function(slicebank_program_test name folders)
    slicebank_test(${name} "${folders}" ${ARGN})
    add_dependencies(${name} slicebank)
    target_compile_definitions(${name} PRIVATE
        SLICEBANK_BUILD="${PROJECT_BINARY_DIR}" SLICEBANK_SOURCE="${PROJECT_SOURCE_DIR}")
    # Beside the program, to find the devices as it does.
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

slicebank_test(api_tests api slicebank::accelerators slicebank::shared_memory slicebank::devices)
set_target_properties(api_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

slicebank_program_test(fix_tests banks/fixes slicebank::banks)
slicebank_nvcc(fix_tests banks/fixes/conflicted.cu conflicted -cudart shared -lineinfo -arch=compute_80)
target_compile_definitions(fix_tests PRIVATE
    CONFLICTED_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/conflicted" NVCC_PROGRAM="${NVCC}")

slicebank_test(dataflow_tests dataflow slicebank::workloads)
slicebank_program_test(device_tests devices nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
slicebank_program_test(run_tests "run;report" slicebank::report)
slicebank_program_test(workload_tests workloads/* slicebank::workloads PkgConfig::Fftw)
slicebank_program_test(command_tests "commands/*;banks" nlohmann_json::nlohmann_json)
add_executable(board_program commands/systemc/program/main.cpp)
target_link_libraries(board_program PRIVATE slicebank::api)
target_compile_options(board_program PRIVATE -O0)
slicebank_warnings(board_program)
add_dependencies(command_tests board_program)
target_compile_definitions(command_tests PRIVATE BOARD_PROGRAM="$<TARGET_FILE:board_program>")

slicebank_nvcc(command_tests commands/regression/gated.cu gated -cudart shared -lineinfo -arch=compute_75)
target_compile_definitions(command_tests PRIVATE GATED_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/gated")

add_subdirectory(cuda)
add_subdirectory(workloads/hough/rtl)
