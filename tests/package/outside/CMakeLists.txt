cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)
enable_testing()

add_subdirectory(../../../examples/gain gain)
FetchContent_GetProperties(slicebank SOURCE_DIR fetched)
add_subdirectory(${fetched}/examples/fir fir)
