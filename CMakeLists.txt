cmake_minimum_required(VERSION 3.25)
project(slicebank VERSION 0.1.0 DESCRIPTION "A cycle-accurate simulator of accelerator hardware" LANGUAGES CXX)

# Another project gets only the models and their front, built with its own settings and only if it links them.
if(NOT PROJECT_IS_TOP_LEVEL)
    add_subdirectory(models EXCLUDE_FROM_ALL)
    add_subdirectory(platform/api EXCLUDE_FROM_ALL)
    return()
endif()

option(SLICEBANK_TESTS "Build the tests and the examples" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/library.cmake)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(models)
add_subdirectory(sw)
add_subdirectory(platform/api)
add_subdirectory(platform)
include(cmake/precompile.cmake)
include(cmake/package.cmake)

# Built by './dev bench parts'.
add_executable(parts_bench EXCLUDE_FROM_ALL tests/bench/lanes.cpp)
target_link_libraries(parts_bench PRIVATE slicebank::api)
slicebank_warnings(parts_bench)

# Built by './dev bench verilog'.
add_executable(netlist_growth EXCLUDE_FROM_ALL tests/bench/netlist_growth.cpp)
target_link_libraries(netlist_growth PRIVATE slicebank::netlist)
slicebank_warnings(netlist_growth)

# Built by './dev bench sockets'.
add_executable(socket_traffic EXCLUDE_FROM_ALL tests/bench/socket_traffic.cpp)
target_link_libraries(socket_traffic PRIVATE slicebank::api)
slicebank_warnings(socket_traffic)

if(SLICEBANK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
