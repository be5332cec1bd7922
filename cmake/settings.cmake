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
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Libraries and programs share precompiled headers, so both have this flag, where CMake would give programs -fPIE.
add_compile_options(-fPIC)
# A fused multiply-add rounds once where the chain rounds twice.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 raises these falsely, inside std::vector.
    add_compile_options(-Wno-stringop-overflow -Wno-stringop-overread)
    # It also takes each file of a group for a header, and objects to a deleter's attributes and to GoogleTest's macros.
    add_compile_options(-Wno-subobject-linkage -Wno-ignored-attributes -Wno-dangling-else)
endif()
# Each shared library costs every start some time, and Abseil names many that are not used.
add_link_options(LINKER:--as-needed)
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

# Most of a build goes into parsing headers and optimising their templates, once for each file. So files are compiled in
# groups, and clang parses the common headers once. A build with g++ notices a standard header that was left out.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the files of a target in groups")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

# oribi_common_headers(NAME [HEADER...]): precompiles the common headers, and these, for the targets that follow in this
# folder and below it.
macro(oribi_common_headers name)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        set(oribi_headers ${name})
        file(CONFIGURE OUTPUT ${name}.cxx CONTENT "")
        add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx)
        foreach(header algorithm charconv chrono condition_variable deque filesystem fstream functional future list map
                memory optional ranges set span string thread unordered_map variant vector boost/pfr/core.hpp
                boost/unordered/unordered_flat_map.hpp boost/unordered/unordered_flat_set.hpp ${ARGN})
            target_precompile_headers(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
        endforeach()
    endif()
endmacro()
oribi_common_headers(oribi_product_headers)

function(oribi_use_common_headers target)
    if(oribi_headers)
        target_precompile_headers(${target} REUSE_FROM ${oribi_headers})
    endif()
endfunction()

# oribi_library(NAME SOURCE...): a static library whose internal headers are named from the project's root.
function(oribi_library name)
    add_library(${name} STATIC ${ARGN})
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    oribi_use_common_headers(${name})
endfunction()

# oribi_program(NAME SOURCE...)
function(oribi_program name)
    add_executable(${name} ${ARGN})
    oribi_use_common_headers(${name})
endfunction()
