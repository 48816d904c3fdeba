slicebank_library(help . PRIVATE slicebank::workloads)
target_compile_options(slicebank_help PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(slicebank PRIVATE slicebank::help)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME slicebank)
