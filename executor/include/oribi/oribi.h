/* The C API. It mirrors the C++ one in oribi.hpp, which documents the behaviour.
 *
 * A function that can fail returns an oribi_status, and oribi_last_error() then says why. What a function named
 * `_new` or `_load` gives is freed by the matching `_delete`, which also takes NULL. Handles may be deleted in any
 * order. Settings are opaque, so that later releases can add to them. */
#ifndef ORIBI_ORIBI_H
#define ORIBI_ORIBI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum oribi_status {
    ORIBI_OK,
    ORIBI_TRAPPED,          /* The guest trapped. */
    ORIBI_BAD_MODULE,       /* A module is malformed, invalid, refused or unlinkable. */
    ORIBI_INVALID_ARGUMENT, /* Such as a missing export, or values of other types than a function takes. */
    ORIBI_EXHAUSTED,        /* The host ran out of something. This says nothing about the guest. */
    ORIBI_FAILED            /* Anything else. */
} oribi_status;

/* The message of the calling thread's last failure, valid until its next one. */
const char* oribi_last_error(void);

/* Values */

typedef enum oribi_type {
    ORIBI_I32 = 0x7f,
    ORIBI_I64 = 0x7e,
    ORIBI_F32 = 0x7d,
    ORIBI_F64 = 0x7c,
    ORIBI_V128 = 0x7b,
    /* A typed reference, such as `(ref $t)`, has the type of its kind. */
    ORIBI_FUNCREF = 0x70,
    ORIBI_EXTERNREF = 0x6f,
    ORIBI_ANYREF = 0x6e,
    ORIBI_EXNREF = 0x69
} oribi_type;

typedef union oribi_slot {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    uint8_t v128[16];
    /* 0 is null. An externref or an anyref may be a number of the host's. Any other reference is an opaque handle
     * for its store, and that of oribi_run ends with the run. */
    uint64_t ref;
} oribi_slot;

typedef struct oribi_value {
    oribi_type type;
    oribi_slot of;
} oribi_value;

typedef enum oribi_referent {
    ORIBI_REFERENT_NULL,
    ORIBI_REFERENT_FUNCTION,
    ORIBI_REFERENT_HOST,
    ORIBI_REFERENT_I31,
    ORIBI_REFERENT_STRUCT,
    ORIBI_REFERENT_ARRAY,
    ORIBI_REFERENT_EXCEPTION
} oribi_referent;

oribi_referent oribi_referent_of(oribi_value reference);
oribi_value oribi_make_i31(int32_t number);
int32_t oribi_i31_of(oribi_value reference);

typedef enum oribi_trap_kind {
    ORIBI_TRAP_NONE,
    ORIBI_TRAP_OUT_OF_BOUNDS,
    ORIBI_TRAP_UNREACHABLE,
    ORIBI_TRAP_DIVISION_BY_ZERO,
    ORIBI_TRAP_DIVISION_OVERFLOW,
    ORIBI_TRAP_INVALID_CONVERSION,
    ORIBI_TRAP_INDIRECT_CALL,
    ORIBI_TRAP_CALL_DEPTH,
    ORIBI_TRAP_TABLE_OUT_OF_BOUNDS,
    ORIBI_TRAP_MEMORY_LIMIT,
    ORIBI_TRAP_DEADLINE,
    ORIBI_TRAP_INTERRUPTED,
    ORIBI_TRAP_HOST,
    ORIBI_TRAP_NULL_REFERENCE,
    ORIBI_TRAP_UNCAUGHT_EXCEPTION,
    ORIBI_TRAP_EXCEPTION_LIMIT,
    ORIBI_TRAP_OUT_OF_FUEL,
    ORIBI_TRAP_HEAP_LIMIT,
    ORIBI_TRAP_ARRAY_OUT_OF_BOUNDS,
    ORIBI_TRAP_FAILED_CAST,
    ORIBI_TRAP_UNALIGNED_ATOMIC,
    ORIBI_TRAP_INVALID_WAIT
} oribi_trap_kind;

/* Engines, which any thread may use */

typedef struct oribi_config oribi_config;
typedef struct oribi_engine oribi_engine;

typedef enum oribi_strategy { ORIBI_TIERED, ORIBI_AOT, ORIBI_INTERPRETER, ORIBI_BASELINE } oribi_strategy;
typedef enum oribi_log_level { ORIBI_LOG_DEBUG, ORIBI_LOG_INFO, ORIBI_LOG_WARNING, ORIBI_LOG_ERROR } oribi_log_level;

/* Called from any thread. The message need not end in a zero byte. */
typedef void oribi_log_sink(void* state, oribi_log_level level, const char* message, size_t length);

oribi_status oribi_config_new(oribi_config** config);
void oribi_config_delete(oribi_config* config);
oribi_status oribi_config_set_strategy(oribi_config* config, oribi_strategy strategy);
/* NULL searches for oribi-compile, and 0 workers is one for each core. */
oribi_status oribi_config_set_compiler(oribi_config* config, const char* program, unsigned workers);
oribi_status oribi_config_set_compile_limits(oribi_config* config, uint32_t cpu_milliseconds, uint64_t memory_bytes,
                                             uint64_t code_bytes);
oribi_status oribi_config_set_cache(oribi_config* config, const char* directory, uint64_t bytes);
oribi_status oribi_config_set_log(oribi_config* config, oribi_log_sink* sink, void* state);
/* The modules of a metered engine count their fuel. */
oribi_status oribi_config_set_metered(oribi_config* config, bool metered);

/* `config` may be NULL. */
oribi_status oribi_engine_new(const oribi_config* config, oribi_engine** engine);
void oribi_engine_delete(oribi_engine* engine);

/* Host functions */

typedef struct oribi_imports oribi_imports;
typedef struct oribi_caller oribi_caller;

/* Finds its arguments in `slots` and writes its results over them. It must return: no longjmp. */
typedef void oribi_host_function(void* state, oribi_caller* caller, oribi_slot* slots);

typedef enum oribi_builtin {
    ORIBI_BUILTIN_NONE,
    ORIBI_BUILTIN_MEMCPY,
    ORIBI_BUILTIN_MEMMOVE,
    ORIBI_BUILTIN_MEMSET,
    ORIBI_BUILTIN_EOSIO_ASSERT,
    ORIBI_BUILTIN_EOSIO_ASSERT_MESSAGE,
    ORIBI_BUILTIN_EOSIO_ASSERT_CODE,
    ORIBI_BUILTIN_MULTI3,
    ORIBI_BUILTIN_ASHLTI3,
    ORIBI_BUILTIN_ASHRTI3,
    ORIBI_BUILTIN_LSHRTI3
} oribi_builtin;

oribi_status oribi_imports_new(oribi_imports** imports);
void oribi_imports_delete(oribi_imports* imports);

/* `signature` is the parameters, a colon and the results, a letter each: i and I are i32 and i64, f and F are f32 and
 * f64, v is v128, and r, e, a and E are funcref, externref, anyref and exnref. So "Ii:i" takes an i64 and an i32, and
 * returns an i32. A handle that the function returns must come from the same store. */
oribi_status oribi_imports_define(oribi_imports* imports, const char* module, const char* name, const char* signature,
                                  oribi_host_function* function, void* state, oribi_builtin builtin);
/* The fuel that each call of a defined function costs, at most 2^30. It is 0 at first. */
oribi_status oribi_imports_set_price(oribi_imports* imports, const char* module, const char* name, uint32_t fuel);

void* oribi_caller_context(const oribi_caller* caller);
/* Guest memory, valid until the host function returns. NULL if the range is out of bounds: the run has then trapped,
 * and the host function should return. Write only through oribi_caller_write. */
const void* oribi_caller_read(oribi_caller* caller, uint32_t address, uint64_t length);
void* oribi_caller_write(oribi_caller* caller, uint32_t address, uint64_t length);
/* Uses more fuel than the function's price. False if the run had less left: it has then trapped, and the host function
 * should return. */
bool oribi_caller_use_fuel(oribi_caller* caller, uint64_t fuel);
/* A host function holds the structs and arrays that it is given only until it returns. These are as oribi_store_hold
 * and oribi_store_release, but end the run if they fail. */
void oribi_caller_hold(oribi_caller* caller, oribi_value reference);
void oribi_caller_release(oribi_caller* caller, oribi_value reference);
/* These two end the run once the host function returns. */
void oribi_caller_trap(oribi_caller* caller, const char* detail);
void oribi_caller_exit(oribi_caller* caller, int32_t code);
/* A long host function polls this, and returns early if it is true. */
bool oribi_caller_stopping(const oribi_caller* caller);

/* Modules and their exported functions, which any thread may use */

typedef struct oribi_module oribi_module;
typedef struct oribi_function oribi_function;

typedef enum oribi_rules {
    ORIBI_RULES_WASM2,
    ORIBI_RULES_ANTELOPE,
    ORIBI_RULES_ANTELOPE_LEGACY,
    ORIBI_RULES_ANTELOPE_LEGACY_PRODUCER,
    ORIBI_RULES_ANTELOPE_DEPLOYED,
    ORIBI_RULES_WASM3
} oribi_rules;

/* Antelope's wasm_config. */
typedef struct oribi_limits {
    uint32_t max_mutable_global_bytes, max_table_elements, max_section_elements, max_linear_memory_init,
        max_func_local_bytes, max_nested_structures, max_symbol_bytes, max_module_bytes, max_code_bytes, max_pages,
        max_call_depth;
} oribi_limits;

typedef enum oribi_compile_state {
    ORIBI_IDLE, /* Optimised code for the whole module was not asked for, or was cancelled. */
    ORIBI_COMPILING,
    ORIBI_OPTIMISED,
    ORIBI_UNOPTIMISED,
    ORIBI_COMPILE_FAILED
} oribi_compile_state;

/* `limits` may be NULL for the defaults. */
oribi_status oribi_validate(const void* wasm, size_t size, oribi_rules rules, const oribi_limits* limits);

/* Does not wait for LLVM, which takes a module with a higher `priority` sooner. `imports` may be NULL. */
oribi_status oribi_module_load(const oribi_engine* engine, const void* wasm, size_t size, oribi_rules rules,
                               const oribi_imports* imports, int priority, oribi_module** module);
void oribi_module_delete(oribi_module* module);
/* Makes the first tier's code for every function, for about this long, and sets `done` once all of it is there. */
oribi_status oribi_module_prepare(const oribi_module* module, int64_t nanoseconds, bool* done);
/* Asks for optimised code, whether or not the module is hot, and does not wait. */
oribi_status oribi_module_optimise(const oribi_module* module);
/* Only looks, or with `wait` asks for optimised code and waits until it is no longer compiling. After a failed attempt,
 * oribi_last_error() says why. */
oribi_compile_state oribi_module_state(const oribi_module* module, bool wait);
oribi_status oribi_module_cancel(const oribi_module* module);

oribi_status oribi_function_new(const oribi_module* module, const char* name, oribi_function** function);
void oribi_function_delete(oribi_function* function);

/* Executors, each for one thread at a time */

typedef struct oribi_executor oribi_executor;

/* Zero in a field means its default. */
typedef struct oribi_run_options {
    void* context;
    uint32_t max_pages;
    uint32_t max_call_depth;
    int64_t deadline_ns; /* On CLOCK_MONOTONIC. */
    uint64_t fuel;       /* The most that the run may use, for a module of a metered engine. */
    uint64_t max_heap_bytes;
} oribi_run_options;

typedef struct oribi_outcome {
    oribi_trap_kind trap;
    bool exited; /* Through oribi_caller_exit, with `exit_code`. There are no results then. */
    bool interpreted;
    int32_t exit_code;
    uint64_t fuel; /* What the run has used. */
} oribi_outcome;

oribi_status oribi_executor_new(const oribi_engine* engine, oribi_executor** executor);
void oribi_executor_delete(oribi_executor* executor);

/* Runs a function in a fresh instance. `result_count` must be the number that it returns. `options` and `outcome` may
 * be NULL. After a trap, oribi_last_error() describes it. A host function may call this again. */
oribi_status oribi_run(oribi_executor* executor, const oribi_function* function, const oribi_value* arguments,
                       size_t argument_count, oribi_value* results, size_t result_count,
                       const oribi_run_options* options, oribi_outcome* outcome);

/* Any thread and any signal handler may call this. */
void oribi_executor_interrupt(oribi_executor* executor);

/* Stores, whose instances keep their state between calls. One thread uses a store and its instances at a time. */

typedef struct oribi_store oribi_store;
typedef struct oribi_instance oribi_instance;

oribi_status oribi_store_new(oribi_store** store);
void oribi_store_delete(oribi_store* store);
/* Offers an instance's exports to later modules, as their imports from `module_name`. */
oribi_status oribi_store_publish(const oribi_store* store, const char* module_name, const oribi_instance* instance);
/* The host holds a struct, an array or an exception once for each time that a call or a global has given it, and the
 * object lives while it is held. These add one hold and take one away. */
oribi_status oribi_store_hold(const oribi_store* store, oribi_value reference);
oribi_status oribi_store_release(const oribi_store* store, oribi_value reference);
uint64_t oribi_store_heap_bytes(const oribi_store* store);

/* `instance` is NULL if the start function traps or exits. `options` and `outcome` may be NULL. */
oribi_status oribi_instance_new(const oribi_store* store, oribi_executor* executor, const oribi_module* module,
                                const oribi_run_options* options, oribi_outcome* outcome, oribi_instance** instance);
void oribi_instance_delete(oribi_instance* instance);
/* As oribi_run, for a function of the instance's module. */
oribi_status oribi_instance_call(const oribi_instance* instance, oribi_executor* executor,
                                 const oribi_function* function, const oribi_value* arguments, size_t argument_count,
                                 oribi_value* results, size_t result_count, const oribi_run_options* options,
                                 oribi_outcome* outcome);
oribi_status oribi_instance_global(const oribi_instance* instance, const char* name, oribi_value* value);
/* The memory that its host functions see. It does not move, but may grow during a call. */
void* oribi_instance_memory(const oribi_instance* instance, size_t* size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
