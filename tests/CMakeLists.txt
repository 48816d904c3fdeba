find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(verilator REQUIRED)
include(GoogleTest)

slicebank_library(support support PUBLIC slicebank::systemc GTest::gtest GTest::gmock fmt::fmt)
target_sources(slicebank_support PRIVATE support/main.cpp)

# The sanitizers make a simulated GPU about 20 times slower.
set(test_seconds 600)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    set(test_seconds 3600)
endif()

# slicebank_test(NAME FOLDERS libraries...) makes one program of the sources in a list of folders, which may be globs.
# CTest gives each test a process of its own, because SystemC elaborates once per process.
function(slicebank_test name folders)
    list(TRANSFORM folders APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${folders})
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,slicebank::support> ${ARGN})
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)  # builds in half the time
    # Compiler and clang-tidy spend most of their time in GoogleTest's headers, so those are read once.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    slicebank_warnings(${name})
    target_compile_options(${name} PRIVATE -Wshadow)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES TIMEOUT ${test_seconds})
endfunction()

# slicebank_script(NAME SCRIPT arguments...) makes a test of a script that starts with support/check.sh.
function(slicebank_script name script)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
        ENVIRONMENT "SLICEBANK_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=Ninja")
endfunction()

# slicebank_nvcc(TEST SOURCE OUTPUT flags...) compiles a CUDA file for a test, which skips if there is no nvcc.
find_program(NVCC nvcc)
function(slicebank_nvcc test source output)
    if(NVCC)
        get_filename_component(source ${source} ABSOLUTE)
        add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${output}.d
            COMMAND ${NVCC} -Werror all-warnings ${ARGN} -MD -MF ${output}.d ${source} -o ${output})
        target_sources(${test} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
    endif()
endfunction()

add_subdirectory(models)
add_subdirectory(platform)
slicebank_test(sw_tests "sw;sw/edges;sw/hough" slicebank::sw)
target_compile_definitions(sw_tests PRIVATE SLICEBANK_SOURCE="${PROJECT_SOURCE_DIR}")
add_subdirectory(sw/capture)
add_subdirectory(layout)
add_subdirectory(package)
add_subdirectory(docs)
add_subdirectory(fuzz)
slicebank_script(Faults.StillApply faults/apply)
