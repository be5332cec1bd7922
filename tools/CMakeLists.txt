add_subdirectory(wat)
add_subdirectory(replay)
add_subdirectory(cli)
add_subdirectory(bench)
