oribi_library(oribi_core
    action_slot.cpp baseline_code.cpp c_api.cpp caller.cpp cpu.cpp engine.cpp exceptions.cpp executor.cpp heat.cpp
    instance.cpp linking.cpp loaded_module.cpp native_code.cpp profile.cpp run.cpp run_ending.cpp run_exceptions.cpp
    run_signals.cpp runtime.cpp signals.cpp stack_switch.S store.cpp store_api.cpp tiers.cpp watchdog.cpp)
target_link_libraries(oribi_core PUBLIC oribi_api
    PRIVATE oribi_baseline oribi_interpreter oribi_memory oribi_service oribi_wasm Threads::Threads)
set_source_files_properties(cpu.cpp PROPERTIES COMPILE_DEFINITIONS ORIBI_VERSION="${PROJECT_VERSION}")

oribi_shared_library(oribi
    DESCRIPTION "${PROJECT_DESCRIPTION}"
    LAYERS oribi_core oribi_wasm
    HEADERS ../include ../../compiler/wasm/include ../../memory/include ../../support/include)
