add_subdirectory(wat)
