find_package(PkgConfig REQUIRED)
pkg_check_modules(Packers REQUIRED IMPORTED_TARGET liblz4 libzstd)

slicebank_library(fuzz targets OPTIMISE 1 PUBLIC fmt::fmt
    PRIVATE slicebank::gpu slicebank::cuda_server slicebank::replay slicebank::dataflow slicebank::banks
        PkgConfig::Packers)
# The driver's own copy is not sanitized.
target_sources(slicebank_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/platform/cuda/driver/images.cpp)
target_compile_definitions(slicebank_fuzz PRIVATE SLICEBANK_SOURCE="${PROJECT_SOURCE_DIR}")

slicebank_test(fuzz_tests . slicebank::fuzz)

# Every build compiles it, for the warnings and clang-tidy. Only clang has the fuzzer that calls it.
add_library(fuzzer_entry OBJECT targets/main.cpp)
target_link_libraries(fuzzer_entry PUBLIC slicebank::fuzz)
slicebank_warnings(fuzzer_entry)

if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    # Unoptimised, these would make the tests take hours.
    foreach(library core memory fpga axi stream gpu gpu_banks smp netlist netlist_words sw dataflow hardware io
            workloads)
        target_compile_options(slicebank_${library} PRIVATE -O1)
    endforeach()
    # The checks make std::array's operator[] too long to inline, and the linker then takes an unoptimised copy.
    foreach(library gpu gpu_banks)
        target_compile_options(slicebank_${library} PRIVATE "SHELL:-mllvm -inline-threshold=450")
    endforeach()
    # These are loaded into CUDA programs, which have no sanitizer's runtime.
    foreach(stand_in cuda_client cudart_calls cudart12 cudart13 blas_refusals blas_calls cublas12 cublas13
            driver_calls cuda_driver build_rules build_hook)
        target_compile_options(${stand_in} PRIVATE -fno-sanitize=all)
        target_link_options(${stand_in} PRIVATE -fno-sanitize=all)
    endforeach()
endif()

option(SLICEBANK_FUZZER "Build the fuzzer, which needs the build type Sanitize" OFF)
# In a build of its own, since following the branches makes the models several times slower.
if(SLICEBANK_FUZZER)
    foreach(library gpu replay dataflow banks cuda_server)
        target_compile_options(slicebank_${library} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer_entry)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
