oribi_library(oribi_spring_runtime host_table.cpp runtime.cpp)
target_include_directories(oribi_spring_runtime PUBLIC include)
target_link_libraries(oribi_spring_runtime PUBLIC oribi::antelope)

set(ORIBI_SPRING_BUILD "" CACHE PATH "The build folder of a Spring to make the adapter and the nodeos plugin for")
if(NOT ORIBI_SPRING_BUILD)
    return()
endif()

# The rest is compiled as one of Spring's own plugins is, so that the two agree on every header and definition.
set(commands ${ORIBI_SPRING_BUILD}/compile_commands.json)
if(EXISTS ${commands})
    file(STRINGS ${commands} command REGEX "\"command\":.*/chain_plugin\\.cpp" LIMIT_COUNT 1)
endif()
if(NOT command)
    message(FATAL_ERROR "ORIBI_SPRING_BUILD is ${ORIBI_SPRING_BUILD}, which is not a configured build of Spring")
endif()
string(REGEX MATCHALL " (-I|-isystem )[^ ]+" folders "${command}")
string(REGEX MATCHALL " -D[A-Z0-9_]+(=[0-9]+)?" definitions "${command}")
list(TRANSFORM folders REPLACE "^ (-I|-isystem )" "")
list(TRANSFORM definitions REPLACE "^ -D" "")

add_library(oribi_spring_headers INTERFACE)
target_include_directories(oribi_spring_headers SYSTEM INTERFACE ${folders})
target_compile_definitions(oribi_spring_headers INTERFACE ${definitions})
set(CMAKE_CXX_EXTENSIONS ON)

oribi_library(oribi_spring adapter.cpp imports.cpp)
target_include_directories(oribi_spring PUBLIC include)
target_link_libraries(oribi_spring PUBLIC oribi::oribi PRIVATE oribi_spring_runtime oribi_spring_headers)

oribi_library(oribi_nodeos_plugin plugin.cpp)
target_link_libraries(oribi_nodeos_plugin PRIVATE oribi_spring oribi_spring_headers)
add_dependencies(oribi_nodeos_plugin oribi-compile)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/nodeos-plugin/CMakeLists.txt INPUT nodeos_plugin.cmake.in)
