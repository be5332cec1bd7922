find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

# What the commands are made of.
oribi_library(oribi_cli command_line.cpp console.cpp files.cpp values.cpp)
target_link_libraries(oribi_cli PUBLIC oribi_api oribi_support oribi_wasm spdlog::spdlog PRIVATE oribi_wat Boost::headers CLI11::CLI11)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
    SKIP_UNITY_BUILD_INCLUSION ON)

oribi_program(oribi
    main.cpp chain_options.cpp commands.cpp completion.cpp node_config.cpp profile.cpp progress.cpp replay_console.cpp
    replay_slices.cpp
    commands/compile.cpp
    commands/diff.cpp
    commands/follow.cpp
    commands/info.cpp
    commands/manual.cpp
    commands/push.cpp
    commands/replay.cpp
    commands/run.cpp
    commands/serve.cpp
    commands/table.cpp
    commands/validate.cpp
    commands/wast.cpp)
target_link_libraries(oribi PRIVATE oribi_antelope oribi_cli oribi_core oribi_devnode oribi_diff oribi_follower oribi_wasi oribi_replay oribi_wat)
target_compile_definitions(oribi PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
add_dependencies(oribi oribi-compile)

# The program writes its own man page and completion, so they follow its options.
add_custom_command(OUTPUT oribi.1.gz oribi.bash oribi.fish _oribi DEPENDS oribi
    COMMAND oribi manual --as man > oribi.1
    COMMAND gzip -9nf oribi.1
    COMMAND oribi manual --as bash > oribi.bash
    COMMAND oribi manual --as fish > oribi.fish
    COMMAND oribi manual --as zsh > _oribi)
add_custom_target(oribi_manual ALL DEPENDS oribi.1.gz oribi.bash oribi.fish _oribi)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/oribi.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/oribi.bash RENAME oribi
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/oribi.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh reads the first under /usr and the second under /usr/local, and the prefix is not known yet.
foreach(folder vendor-completions site-functions)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_oribi DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
