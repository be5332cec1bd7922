/* A toy node: it keeps balances, lets a contract change them, and undoes an action that fails.
 * usage: node CONTRACT.wasm */

#include <oribi/oribi.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { account_count = 3 };

typedef struct {
    int64_t of[account_count];
} balances;
typedef struct {
    uint64_t from, to;
    int64_t amount;
} transfer;
/* What the host functions work on during one action. */
typedef struct {
    transfer transfer;
    balances balances;
} action;

static int64_t* find_balance(oribi_caller* caller, int64_t account) {
    if (account >= 0 && account < account_count) return &((action*)oribi_caller_context(caller))->balances.of[account];
    oribi_caller_trap(caller, "no such account");
    return NULL;
}

static void read_action(void* state, oribi_caller* caller, oribi_slot* slots) {
    (void)state;
    const uint32_t length = slots[1].i32;
    void* out = oribi_caller_write(caller, slots[0].i32, length);
    const transfer* data = &((action*)oribi_caller_context(caller))->transfer;
    if (out) memcpy(out, data, length < sizeof *data ? length : sizeof *data);
}

static void balance(void* state, oribi_caller* caller, oribi_slot* slots) {
    (void)state;
    const int64_t* amount = find_balance(caller, slots[0].i64);
    if (amount) slots[0].i64 = *amount;
}

static void set_balance(void* state, oribi_caller* caller, oribi_slot* slots) {
    (void)state;
    int64_t* amount = find_balance(caller, slots[0].i64);
    if (amount) *amount = slots[1].i64;
}

static void fail(void* state, oribi_caller* caller, oribi_slot* slots) {
    (void)state;
    char reason[64] = {0};
    const uint32_t length = slots[1].i32;
    const void* text = oribi_caller_read(caller, slots[0].i32, length);
    if (text) memcpy(reason, text, length < sizeof reason ? length : sizeof reason - 1);
    oribi_caller_trap(caller, reason);
}

static void check(oribi_status status) {
    if (status == ORIBI_OK) return;
    fprintf(stderr, "%s\n", oribi_last_error());
    exit(2);
}

static void apply(oribi_executor* executor, const oribi_function* contract, transfer data, balances* state) {
    struct timespec now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) abort();
    action action = {data, *state};
    const oribi_run_options options = {.context = &action,
                                       .deadline_ns = now.tv_sec * 1000000000 + now.tv_nsec + 200000000};
    const oribi_status status = oribi_run(executor, contract, NULL, 0, NULL, 0, &options, NULL);
    if (status != ORIBI_TRAPPED) check(status);
    if (status == ORIBI_OK) *state = action.balances;
    printf("%" PRId64 " from %" PRIu64 " to %" PRIu64 ": %s\n", data.amount, data.from, data.to,
           status == ORIBI_OK ? "done" : oribi_last_error());
}

int main(int argc, char** argv) {
    static char wasm[1 << 20];
    FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) return fputs("usage: node CONTRACT.wasm\n", stderr), 2;
    const size_t size = fread(wasm, 1, sizeof wasm, file);
    fclose(file);

    oribi_imports* imports;
    check(oribi_imports_new(&imports));
    check(oribi_imports_define(imports, "env", "read_action", "ii:", read_action, NULL, ORIBI_BUILTIN_NONE));
    check(oribi_imports_define(imports, "env", "balance", "I:I", balance, NULL, ORIBI_BUILTIN_NONE));
    check(oribi_imports_define(imports, "env", "set_balance", "II:", set_balance, NULL, ORIBI_BUILTIN_NONE));
    check(oribi_imports_define(imports, "env", "fail", "ii:", fail, NULL, ORIBI_BUILTIN_NONE));

    /* One engine serves the process, and one executor each thread. */
    oribi_engine* engine;
    oribi_executor* executor;
    oribi_module* module;
    oribi_function* contract;
    check(oribi_engine_new(NULL, &engine));
    check(oribi_executor_new(engine, &executor));
    check(oribi_module_load(engine, wasm, size, ORIBI_RULES_ANTELOPE, imports, 0, &module));
    check(oribi_function_new(module, "apply", &contract));

    /* The first action does not wait for the compiler. A node would never wait; this one does, to show native code. */
    balances state = {{100, 0, 0}};
    apply(executor, contract, (transfer){0, 1, 30}, &state);
    const bool native = oribi_module_state(module, true) == ORIBI_OPTIMISED;
    puts(native ? "compiled" : "not compiled");
    const transfer transfers[] = {{1, 2, 31}, {1, 1, 5}, {1, 2, 10}};
    for (size_t i = 0; i < sizeof transfers / sizeof *transfers; ++i) apply(executor, contract, transfers[i], &state);
    printf("balances: %" PRId64 " %" PRId64 " %" PRId64 "\n", state.of[0], state.of[1], state.of[2]);

    oribi_function_delete(contract);
    oribi_module_delete(module);
    oribi_executor_delete(executor);
    oribi_engine_delete(engine);
    oribi_imports_delete(imports);
    return native ? 0 : 1;
}
