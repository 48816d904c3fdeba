set(fir_folder ${PROJECT_SOURCE_DIR}/examples/fir)

slicebank_test(core_tests core slicebank::core)
slicebank_test(bank_tests gpu/banks slicebank::gpu_banks)
slicebank_test(memory_tests memory slicebank::memory)
slicebank_test(axi_tests axi slicebank::axi)
slicebank_test(gpu_tests "gpu/sm;gpu/sampling" slicebank::gpu)
slicebank_test(untimed_tests "gpu/untimed;gpu/sanitizer" slicebank::gpu)
slicebank_test(smp_tests smp slicebank::smp)
slicebank_test(machine_code_tests gpu/ptx/machine slicebank::gpu)
target_compile_definitions(machine_code_tests PRIVATE BUILT_PTX="${CMAKE_CURRENT_BINARY_DIR}"
    PINNED_PTX="${PROJECT_SOURCE_DIR}/traces/ptx")
file(GLOB programs CONFIGURE_DEPENDS gpu/ptx/machine/*.cu ${PROJECT_SOURCE_DIR}/tests/programs/*.cu)
foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    slicebank_nvcc(machine_code_tests ${source} ${name}.ptx -ptx)
endforeach()
slicebank_test(ptx_tests "gpu/ptx;gpu/ptx/tensor" slicebank::gpu)
slicebank_test(fpga_tests "fpga;stream" slicebank::stream)

# Here for the compiler's warnings and clang-tidy. tests/package builds them as a user would.
add_executable(fir_example ${fir_folder}/main.cpp)
target_link_libraries(fir_example PRIVATE slicebank::fpga)
add_executable(gain_example ${PROJECT_SOURCE_DIR}/examples/gain/main.cpp)
target_link_libraries(gain_example PRIVATE slicebank::api)
foreach(example fir_example gain_example)
    slicebank_warnings(${example})
    target_compile_options(${example} PRIVATE -O0)
endforeach()

find_file(YOSYS_XILINX_CELLS cells_sim.v PATHS /usr/local/share /usr/share PATH_SUFFIXES yosys/xilinx REQUIRED)
add_library(yosys_slices STATIC)
verilate(yosys_slices SOURCES fpga/yosys/slices.sv TOP_MODULE slices PREFIX Vslices
    OPT_FAST -O0 OPT_SLOW -O0 OPT_GLOBAL -O0  # compiling takes far longer than the test runs
    VERILATOR_ARGS -v ${YOSYS_XILINX_CELLS} --no-timing --x-assign 0 --output-split 0 -Wno-fatal -Wno-lint
        -Wno-style -Wno-COMBDLY -Wno-UNOPTFLAT)
set_target_properties(yosys_slices PROPERTIES SYSTEM ON EXPORT_COMPILE_COMMANDS OFF)
slicebank_test(yosys_tests fpga/yosys slicebank::fpga yosys_slices)
slicebank_test(netlist_tests fpga/netlist slicebank::netlist)
target_compile_definitions(netlist_tests PRIVATE YOSYS_XILINX_CELLS="${YOSYS_XILINX_CELLS}")
