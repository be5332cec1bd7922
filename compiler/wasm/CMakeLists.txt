find_package(Boost 1.81 REQUIRED CONFIG)

add_library(oribi_wasm_api INTERFACE)
target_include_directories(oribi_wasm_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(oribi_wasm_api INTERFACE oribi_support_api)

oribi_library(oribi_wasm
    constants.cpp decoder.cpp definition.cpp dialect.cpp instruction.cpp module.cpp names.cpp objects.cpp reader.cpp
    type_section.cpp validator.cpp)
target_link_libraries(oribi_wasm PUBLIC oribi_wasm_api PRIVATE oribi_support)
target_include_directories(oribi_wasm SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
