slicebank_script(Docs.GeneratedPagesAreFresh fresh)
slicebank_script(Docs.FailingCommandsAreFound self-test)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    get_filename_component(name ${page} NAME_WE)
    slicebank_script(Docs.CommandsRun/${name} commands ${page})
endforeach()
