add_subdirectory(wat)
if(TARGET oribi_core)
    add_subdirectory(cli)
endif()
