# Settings that every target shares.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    message(FATAL_ERROR "Oribi addresses memory through GS, so it needs Linux on x86-64")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A fused multiply-add rounds once where the chain rounds twice.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 raises these falsely, inside std::vector.
    add_compile_options(-Wno-stringop-overflow -Wno-stringop-overread)
endif()
if(ORIBI_WERROR)
    add_compile_options(-Werror)
endif()

if(ORIBI_SANITIZE STREQUAL "address")
    add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
elseif(ORIBI_SANITIZE STREQUAL "thread")
    add_compile_options(-fsanitize=thread)
    add_link_options(-fsanitize=thread)
elseif(ORIBI_SANITIZE)
    message(FATAL_ERROR "ORIBI_SANITIZE is address or thread, not ${ORIBI_SANITIZE}")
endif()
if(ORIBI_SANITIZE)
    # The interpreter's handlers must still jump to each other, which takes -O1.
    set(CMAKE_CXX_FLAGS_RELEASE -O1)
endif()

find_package(Threads REQUIRED)

# oribi_precompile(TARGET [HEADER...]): parses the common headers, and these, once for the target. Only sanitizer builds
# do, so that the ordinary build still notices a missing include. It costs about as much as two files save.
function(oribi_precompile target)
    get_target_property(sources ${target} SOURCES)
    list(LENGTH sources count)
    if(NOT ORIBI_SANITIZE OR count LESS 4)
        return()
    endif()
    foreach(header algorithm chrono filesystem fstream functional map memory optional ranges span string thread
            unordered_map variant vector fmt/format.h ${ARGN})
        target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
endfunction()

# oribi_library(NAME SOURCE...): a static library whose internal headers are named from the project's root.
function(oribi_library name)
    add_library(${name} STATIC ${ARGN})
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    oribi_precompile(${name})
endfunction()
