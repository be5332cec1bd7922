oribi_library(oribi_core
    api/c_api.cpp
    api/c_runs.cpp
    api/caller.cpp
    api/cpu.cpp
    api/engine.cpp
    api/executor.cpp
    api/loaded_module.cpp
    api/store_api.cpp
    profiler/profile.cpp
    run/objects.cpp
    run/run.cpp
    run/run_ending.cpp
    run/run_exceptions.cpp
    run/run_signals.cpp
    run/runtime.cpp
    run/signals.cpp
    run/stack_switch.S
    run/waiting.cpp
    run/watchdog.cpp
    store/action_instance.cpp
    store/collector.cpp
    store/exceptions.cpp
    store/heap.cpp
    store/host_references.cpp
    store/initialization.cpp
    store/instance.cpp
    store/linking.cpp
    store/store.cpp
    store/store_types.cpp
    tiers/baseline_code.cpp
    tiers/excerpts.cpp
    tiers/heat.cpp
    tiers/native_code.cpp
    tiers/tiers.cpp)
target_link_libraries(oribi_core PUBLIC oribi_api
    PRIVATE oribi_baseline oribi_interpreter oribi_memory oribi_service oribi_wasm Threads::Threads)
set_source_files_properties(api/cpu.cpp PROPERTIES COMPILE_DEFINITIONS ORIBI_VERSION="${PROJECT_VERSION}")

oribi_shared_library(oribi
    DESCRIPTION "${PROJECT_DESCRIPTION}"
    LAYERS oribi_core oribi_wasm
    HEADERS ../include ../../compiler/wasm/include ../../memory/include ../../support/include)
