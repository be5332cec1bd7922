find_library(SECCOMP_LIBRARY seccomp REQUIRED)

oribi_test(core_test
    SOURCES c_api_test.cpp calls_test.cpp costs_test.cpp deadline_test.cpp embedder_test.cpp faults_test.cpp
        fuel_test.cpp heap_test.cpp loop_entry_test.cpp memory_test.cpp numeric_test.cpp optimiser_test.cpp
        shapes_test.cpp store_test.cpp system_calls_test.cpp tiers_test.cpp wasm3_test.cpp
    LIBRARIES oribi_memory oribi_test_guest ${SECCOMP_LIBRARY})

add_test(NAME core_test_with_arch_prctl COMMAND core_test)
set_tests_properties(core_test_with_arch_prctl PROPERTIES
    ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT};ORIBI_DISABLE_FSGSBASE=1")

# TSan holds a signal back until instrumented code runs, so under it only the interpreter meets a deadline.
threaded_test(core_test "*/deadlines.*/interpreter:*embedder.*thread*:*embedder.*dropped*:*tiers*:loop_entry.heat*:*first_calls.*thread*")
