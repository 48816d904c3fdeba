slicebank_script(Docs.GeneratedPagesAreFresh fresh)
slicebank_script(Docs.FailingCommandsAreFound self-test)
slicebank_script(Docs.LinksResolve links)
slicebank_script(Docs.ModelPagesHaveOneShape shape)
slicebank_script(Docs.TheGuidesWorkloadCompiles workload)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    get_filename_component(name ${page} NAME_WE)
    slicebank_script(Docs.CommandsRun/${name} commands ${page})
endforeach()

file(GLOB tutorials CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/tutorials/*.md)
foreach(page IN LISTS tutorials)
    get_filename_component(name ${page} NAME_WE)
    slicebank_script(Docs.TutorialRuns/${name} commands ${page})
endforeach()

# These pages link the libraries, and those built with sanitizers link only with them.
string(TOUPPER CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE} flags)
string(REGEX MATCH "-fsanitize=[a-z,]+" sanitizers "${CMAKE_CXX_FLAGS} ${${flags}}")
set_property(TEST Docs.CommandsRun/README Docs.TutorialRuns/platform APPEND PROPERTY ENVIRONMENT LDFLAGS=${sanitizers})
