// The C API for engines, host functions and modules.
#include "executor/core/api/c_support.hpp"

#include <algorithm>
#include <bit>

namespace {

using namespace oribi;
using namespace oribi::c_api;

template <class Enum>
constexpr bool same_value(int in_c, Enum in_cpp) {
    return in_c == static_cast<int>(in_cpp);
}

// The enumerations are converted by value, and both sides list them in one order.
static_assert(same_value(ORIBI_I32, ValueType::i32) && same_value(ORIBI_V128, ValueType::v128));
static_assert(same_value(ORIBI_FUNCREF, ValueType::funcref) && same_value(ORIBI_EXTERNREF, ValueType::externref));
static_assert(same_value(ORIBI_ANYREF, ValueType::anyref) && same_value(ORIBI_EXNREF, ValueType::exnref));
static_assert(same_value(ORIBI_TRAP_HOST, TrapKind::host));
static_assert(same_value(ORIBI_TRAP_INVALID_WAIT, TrapKind::invalid_wait));
static_assert(same_value(ORIBI_REFERENT_EXCEPTION, Referent::exception));
static_assert(same_value(ORIBI_BASELINE, Strategy::baseline));
static_assert(same_value(ORIBI_LOG_ERROR, LogLevel::error));
static_assert(same_value(ORIBI_BUILTIN_LSHRTI3, Builtin::lshrti3));
static_assert(same_value(ORIBI_RULES_WASM3, Rules::wasm3));
static_assert(same_value(ORIBI_COMPILE_FAILED, CompileState::failed));
static_assert(sizeof(oribi_slot) == sizeof(Slot));

template <class Enum>
Enum checked(int value, Enum last) {
    if (value < 0 || value > static_cast<int>(last)) throw std::invalid_argument{"an enumeration is out of range"};
    return static_cast<Enum>(value);
}

/// The buffer has a fixed size, so that a lack of memory can be reported without allocating.
constinit thread_local std::array<char, 1024> last_error{};

Caller& unwrap(oribi_caller* caller) { return *reinterpret_cast<Caller*>(caller); }
const Caller& unwrap(const oribi_caller* caller) { return *reinterpret_cast<const Caller*>(caller); }

/// Keeps an exception from passing through the C function that made this call.
template <class Body>
void in_host_call(oribi_caller* caller, Body body) noexcept try {
    body(unwrap(caller));
} catch (...) {
    unwrap(caller).fail_with_current_exception();
}

ValueType parse_type(char letter) {
    switch (letter) {
    case 'i': return ValueType::i32;
    case 'I': return ValueType::i64;
    case 'f': return ValueType::f32;
    case 'F': return ValueType::f64;
    case 'v': return ValueType::v128;
    case 'r': return ValueType::funcref;
    case 'e': return ValueType::externref;
    case 'a': return ValueType::anyref;
    case 'E': return ValueType::exnref;
    default: throw std::invalid_argument{"a signature has an unknown letter"};
    }
}

std::vector<ValueType> parse_types(std::string_view letters) {
    std::vector<ValueType> types(letters.size());
    std::ranges::transform(letters, types.begin(), parse_type);
    return types;
}

FunctionType parse_signature(std::string_view signature) {
    const std::size_t colon = signature.find(':');
    if (colon == std::string_view::npos) throw std::invalid_argument{"a signature needs a colon before its results"};
    return {parse_types(signature.substr(0, colon)), parse_types(signature.substr(colon + 1))};
}

Bytes bytes(const void* data, std::size_t size) { return {static_cast<const std::byte*>(data), size}; }

}  // namespace

oribi_status oribi::c_api::fail(oribi_status status, std::string_view message) noexcept {
    last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
    return status;
}

const char* oribi_last_error() { return last_error.data(); }

oribi_referent oribi_referent_of(oribi_value reference) {
    return static_cast<oribi_referent>(referent_of(from_c(reference)));
}

oribi_value oribi_make_i31(int32_t number) { return to_c(make_i31(number)); }

int32_t oribi_i31_of(oribi_value reference) { return i31_of(from_c(reference)); }

oribi_status oribi_config_new(oribi_config** config) {
    return create(config, [] { return EngineOptions{}; });
}

void oribi_config_delete(oribi_config* config) { delete config; }

oribi_status oribi_config_set_strategy(oribi_config* config, oribi_strategy strategy) {
    return guarded([&] { config->strategy = checked(strategy, Strategy::baseline); });
}

oribi_status oribi_config_set_compiler(oribi_config* config, const char* program, unsigned workers) {
    config->compile_workers = workers;
    return guarded([&] { config->compiler = program != nullptr ? program : ""; });
}

oribi_status oribi_config_set_compile_limits(oribi_config* config, uint32_t cpu_milliseconds, uint64_t memory_bytes,
                                             uint64_t code_bytes) {
    config->compile_limits = {std::chrono::milliseconds{cpu_milliseconds}, memory_bytes, code_bytes};
    return ORIBI_OK;
}

oribi_status oribi_config_set_cache(oribi_config* config, const char* directory, uint64_t bytes) {
    config->cache_bytes = bytes;
    return guarded([&] { config->cache_dir = directory != nullptr ? directory : ""; });
}

oribi_status oribi_config_set_log(oribi_config* config, oribi_log_sink* sink, void* state) {
    return guarded([&] {
        config->log = [sink, state](LogLevel level, std::string_view message) {
            if (sink != nullptr) sink(state, static_cast<oribi_log_level>(level), message.data(), message.size());
        };
    });
}

oribi_status oribi_config_set_metered(oribi_config* config, bool metered) {
    config->metered = metered;
    return ORIBI_OK;
}

oribi_status oribi_engine_new(const oribi_config* config, oribi_engine** engine) {
    return create(engine, [&] { return config != nullptr ? Engine{*config} : Engine{}; });
}

void oribi_engine_delete(oribi_engine* engine) { delete engine; }

oribi_status oribi_imports_new(oribi_imports** imports) {
    return create(imports, [] { return Imports{}; });
}

void oribi_imports_delete(oribi_imports* imports) { delete imports; }

oribi_status oribi_imports_define(oribi_imports* imports, const char* module, const char* name, const char* signature,
                                  oribi_host_function* function, void* state, oribi_builtin builtin) {
    struct Closure {
        oribi_host_function* function;
        void* state;
    };
    const auto call = [](void* erased, Caller& caller, Slot* cells) noexcept {
        const Closure& closure = *static_cast<const Closure*>(erased);
        closure.function(closure.state, reinterpret_cast<oribi_caller*>(&caller), reinterpret_cast<oribi_slot*>(cells));
    };
    return guarded([&] {
        imports->define(
            module, name,
            HostFunction{parse_signature(signature), function != nullptr ? +call : nullptr,
                         std::make_shared<Closure>(Closure{function, state}), checked(builtin, Builtin::lshrti3)});
    });
}

oribi_status oribi_imports_set_price(oribi_imports* imports, const char* module, const char* name, uint32_t fuel) {
    return guarded([&] { imports->set_price(module, name, {fuel}); });
}

void* oribi_caller_context(const oribi_caller* caller) { return unwrap(caller).context(); }

const void* oribi_caller_read(oribi_caller* caller, uint32_t address, uint64_t length) {
    const void* data = nullptr;
    in_host_call(caller, [&](Caller& guest) { data = guest.read(address, length).data(); });
    return data;
}

void* oribi_caller_write(oribi_caller* caller, uint32_t address, uint64_t length) {
    void* data = nullptr;
    in_host_call(caller, [&](Caller& guest) { data = guest.write(address, length).data(); });
    return data;
}

bool oribi_caller_use_fuel(oribi_caller* caller, uint64_t fuel) {
    in_host_call(caller, [&](Caller& guest) { guest.use_fuel(fuel); });
    return !unwrap(caller).stopping();
}

void oribi_caller_hold(oribi_caller* caller, oribi_value reference) {
    in_host_call(caller, [&](Caller& guest) { guest.hold(from_c(reference)); });
}

void oribi_caller_release(oribi_caller* caller, oribi_value reference) {
    in_host_call(caller, [&](Caller& guest) { guest.release(from_c(reference)); });
}

void oribi_caller_trap(oribi_caller* caller, const char* detail) {
    in_host_call(caller, [&](Caller& guest) { guest.trap(TrapKind::host, detail != nullptr ? detail : ""); });
}

void oribi_caller_exit(oribi_caller* caller, int32_t code) { unwrap(caller).exit(code); }

bool oribi_caller_stopping(const oribi_caller* caller) { return unwrap(caller).stopping(); }

oribi_status oribi_validate(const void* wasm, size_t size, oribi_rules rules, const oribi_limits* limits) {
    return guarded([&] {
        validate(bytes(wasm, size), checked(rules, Rules::wasm3),
                 limits != nullptr ? std::bit_cast<Limits>(*limits) : Limits{});
    });
}

oribi_status oribi_module_load(const oribi_engine* engine, const void* wasm, size_t size, oribi_rules rules,
                               const oribi_imports* imports, int priority, oribi_module** module) {
    const oribi_imports none;
    return create(module, [&] {
        return engine->load(bytes(wasm, size), imports != nullptr ? *imports : none,
                            {.rules = checked(rules, Rules::wasm3), .priority = priority});
    });
}

void oribi_module_delete(oribi_module* module) { delete module; }

oribi_status oribi_module_prepare(const oribi_module* module, int64_t nanoseconds, bool* done) {
    *done = false;
    return guarded([&] { *done = module->prepare(std::chrono::nanoseconds{nanoseconds}); });
}

oribi_status oribi_module_optimise(const oribi_module* module) {
    return guarded([&] { module->optimise(); });
}

oribi_compile_state oribi_module_state(const oribi_module* module, bool wait) {
    CompileStatus status{CompileState::failed};
    guarded([&] { status = wait ? module->wait() : module->status(); });
    if (!status.reason.empty()) fail(ORIBI_FAILED, status.reason);
    return static_cast<oribi_compile_state>(status.state);
}

oribi_status oribi_module_cancel(const oribi_module* module) {
    return guarded([&] { module->cancel(); });
}

oribi_status oribi_function_new(const oribi_module* module, const char* name, oribi_function** function) {
    return create(function, [&] {
        std::optional<Function> found = module->function(name);
        if (!found) throw std::invalid_argument{"no function named " + std::string{name} + " is exported"};
        return std::move(*found);
    });
}

void oribi_function_delete(oribi_function* function) { delete function; }
