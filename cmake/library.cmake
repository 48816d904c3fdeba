include_guard(GLOBAL)

option(SLICEBANK_WERROR "Treat the compiler's warnings as errors" OFF)

function(slicebank_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wno-missing-field-initializers
        $<$<BOOL:${SLICEBANK_WERROR}>:-Werror>)
endfunction()

# slicebank_library(NAME FOLDER [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes slicebank::NAME from the sources in FOLDER, with its headers at "slicebank/NAME/...". Each
# library has an include root of its own, so a header compiles only in targets that link its library:
# that keeps includes running one way.
function(slicebank_library name folder)
    get_filename_component(folder ${folder} ABSOLUTE)
    set(root ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${root}/slicebank)
    file(CREATE_LINK ${folder} ${root}/slicebank/${name} SYMBOLIC)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

    add_library(slicebank_${name} STATIC ${sources})
    add_library(slicebank::${name} ALIAS slicebank_${name})
    target_include_directories(slicebank_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
    target_compile_features(slicebank_${name} PUBLIC cxx_std_20)
    target_link_libraries(slicebank_${name} ${ARGN})
    slicebank_warnings(slicebank_${name})
endfunction()
