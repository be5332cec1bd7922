oribi_test(codegen_test SOURCES codegen_test.cpp LIBRARIES oribi_codegen oribi_test_guest)

# Each file in passes/ is IR for one pass, and each in lowering/ a module. Its comments tell FileCheck what must come out.
find_package(LLVM REQUIRED CONFIG)
find_program(ORIBI_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_executable(run_pass run_pass.cpp)
set_target_properties(run_pass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_include_directories(run_pass SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(run_pass PRIVATE oribi_codegen LLVM)
if(ORIBI_SANITIZE)
    target_compile_options(run_pass PRIVATE -fno-sanitize=all)
endif()

# file_check(NAME FILE COMMAND...)
function(file_check name file)
    add_test(NAME ${name} COMMAND bash -o pipefail -c [["${@:3}" | "$1" "$2"]] - ${ORIBI_FILECHECK} ${file} ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}")
endfunction()

foreach(pass fence-inner-loops mark-cards merge-probes merge-probes-final reload-busy-values share-bases
        store-whole-words thread-dispatch vectorise-loops)
    set(file ${CMAKE_CURRENT_SOURCE_DIR}/passes/${pass}.ll)
    file_check(passes/${pass} ${file} $<TARGET_FILE:run_pass> ${pass} ${file})
endforeach()
foreach(rules antelope wasm2)
    set(file ${CMAKE_CURRENT_SOURCE_DIR}/lowering/${rules}.wat)
    file_check(lowering/${rules} ${file} $<TARGET_FILE:oribi> compile ${file} --emit ir --rules ${rules})
endforeach()
