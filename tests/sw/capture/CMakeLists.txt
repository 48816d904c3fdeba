# Users build it with sw/capture/run.
add_executable(capture_kit ${PROJECT_SOURCE_DIR}/sw/capture/main.cpp)
target_link_libraries(capture_kit PRIVATE slicebank::capture)
slicebank_warnings(capture_kit)

slicebank_test(capture_tests . slicebank::capture slicebank::run)
add_dependencies(capture_tests slicebank capture_kit)
target_compile_definitions(capture_tests PRIVATE
    SLICEBANK_BUILD="${PROJECT_BINARY_DIR}" SLICEBANK_SOURCE="${PROJECT_SOURCE_DIR}"
    SLICEBANK_KIT="$<TARGET_FILE:capture_kit>" SLICEBANK_STAND_INS="${CMAKE_CURRENT_BINARY_DIR}")
# Beside the program, to find the devices as it does.
set_target_properties(capture_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The stand-in driver is built on NVIDIA's header, so that it checks our own declarations.
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND)
    return()
endif()
target_compile_definitions(capture_tests PRIVATE SLICEBANK_DRIVER_STUB="${CUDA_cuda_driver_LIBRARY}")

add_executable(stand_in_card stand_in/card.cpp)
target_link_libraries(stand_in_card PRIVATE slicebank::run fmt::fmt)
set_target_properties(stand_in_card PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(stand_in_driver SHARED stand_in/driver.cpp)
target_include_directories(stand_in_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(stand_in_driver PRIVATE SLICEBANK_CARD="$<TARGET_FILE:stand_in_card>")
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(stand_in_nvml SHARED stand_in/nvml.cpp)
target_link_libraries(stand_in_nvml PRIVATE stand_in_driver)
set_target_properties(stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

foreach(target stand_in_card stand_in_driver stand_in_nvml)
    slicebank_warnings(${target})
    # The kit calls these without NVIDIA's header, so it has int where they have an enum.
    target_compile_options(${target} PRIVATE -O0 $<$<CONFIG:Sanitize>:-fno-sanitize=function>)
    add_dependencies(capture_tests ${target})
endforeach()
# One test loads these into a kit that g++ builds, which has no sanitizer's runtime.
foreach(target stand_in_driver stand_in_nvml)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Sanitize>:-fno-sanitize=all>)
    target_link_options(${target} PRIVATE $<$<CONFIG:Sanitize>:-fno-sanitize=all>)
endforeach()
