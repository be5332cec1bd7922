# The only folder that sees LLVM.
set(ORIBI_LLVM_VERSION 22 CACHE STRING "Major version of LLVM to compile guests with")
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${ORIBI_LLVM_VERSION})
if(LLVM_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "Oribi needs LLVM 19 or later, and found ${LLVM_VERSION} in ${LLVM_DIR}")
endif()

oribi_library(oribi_codegen
    backend.cpp call_graph.cpp compiler.cpp emitter.cpp emitter_calls.cpp fault_locations.cpp float_assembly.cpp
    frequencies.cpp likely_callees.cpp loop_entries.cpp lower_builtins.cpp lower_bulk.cpp lower_calls.cpp
    lower_control.cpp lower_numeric.cpp lower_objects.cpp lower_state.cpp lower_vector.cpp object_loader.cpp
    root_frame.cpp source_lines.cpp unit.cpp unwind_tables.cpp
    passes/accesses.cpp passes/bases.cpp passes/cards.cpp passes/counted_loop.cpp passes/coverage.cpp
    passes/dispatch.cpp passes/folded_fuel.cpp
    passes/loops.cpp passes/pipeline.cpp passes/probes.cpp passes/reloads.cpp passes/rolled_loop.cpp
    passes/words.cpp)
target_include_directories(oribi_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# A worker starts sooner and runs faster with LLVM linked in, and a program waits for its first excerpts.
llvm_map_components_to_libnames(llvm_libraries debuginfodwarf object passes x86asmparser x86codegen)
target_link_libraries(oribi_codegen PUBLIC oribi_wasm PRIVATE oribi_memory_api ${llvm_libraries})
# The time goes into LLVM's own code, and its headers take long to optimise.
target_compile_options(oribi_codegen PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(oribi_codegen PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(ORIBI_SANITIZE)
    # LLVM's inline allocators would poison memory that its uninstrumented library then hands out.
    target_compile_options(oribi_codegen PRIVATE -fno-sanitize=all)
endif()

add_executable(oribi-compile main.cpp)
target_link_libraries(oribi-compile PRIVATE oribi_codegen oribi_sandbox oribi_service)
target_link_options(oribi-compile PRIVATE LINKER:--gc-sections)
target_compile_definitions(oribi-compile PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
