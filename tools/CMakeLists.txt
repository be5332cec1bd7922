add_subdirectory(wat)
add_subdirectory(cli)
