# A project of its own, in C++17 or later. See docs/library.md.
cmake_minimum_required(VERSION 3.25)
project(gain LANGUAGES CXX)

set(SLICEBANK_GIT "" CACHE STRING "A git URL to build slicebank from; if empty, an installed one is used")
if(SLICEBANK_GIT)
    include(FetchContent)
    FetchContent_Declare(slicebank GIT_REPOSITORY ${SLICEBANK_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(slicebank)
else()
    find_package(slicebank 0.1 REQUIRED)
endif()

add_executable(gain main.cpp)
target_link_libraries(gain PRIVATE slicebank::api)
