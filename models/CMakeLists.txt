# Stands alone, so that another project can take the models with add_subdirectory.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/library.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/systemc.cmake)
find_package(fmt REQUIRED)
find_package(Boost REQUIRED)

slicebank_library(core core INSTALLED PUBLIC slicebank::systemc PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
slicebank_library(netlist_words fpga/netlist/words PUBLIC slicebank::fpga Boost::headers)
slicebank_library(netlist fpga/netlist OPTIMISE 1 PUBLIC slicebank::fpga
    PRIVATE slicebank::netlist_words fmt::fmt Boost::headers)
slicebank_library(fpga fpga INSTALLED PUBLIC slicebank::core PRIVATE fmt::fmt)
slicebank_library(memory memory INSTALLED PUBLIC slicebank::core)
slicebank_library(axi axi INSTALLED PUBLIC slicebank::memory PRIVATE fmt::fmt)
slicebank_library(gpu_banks gpu/banks INSTALLED PUBLIC slicebank::core PRIVATE fmt::fmt)
slicebank_library(gpu gpu PUBLIC slicebank::gpu_banks slicebank::memory Boost::headers PRIVATE fmt::fmt)
# A kernel's results must not depend on the instruction set that simulates it.
target_compile_options(slicebank_gpu PRIVATE -ffp-contract=off -fno-math-errno)
slicebank_library(smp smp PUBLIC slicebank::memory PRIVATE fmt::fmt)
slicebank_library(stream stream INSTALLED PUBLIC slicebank::fpga slicebank::axi)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
if(NOT root STREQUAL CMAKE_SOURCE_DIR)
    include(${root}/cmake/former_paths.cmake)
    slicebank_forward_former_paths(${CMAKE_CURRENT_SOURCE_DIR})
endif()
