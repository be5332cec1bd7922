#include "tools/spring/runtime.hpp"

namespace oribi::spring {

Runtime::Runtime(const AdapterOptions& options, Imports imports)
    : engine_{options.engine}, imports_{std::move(imports)}, contracts_{options.loaded_bytes} {}

std::optional<Function> Runtime::find(const CodeHash& hash) {
    const std::scoped_lock lock{mutex_};
    const Contract* const contract = contracts_.find(hash);
    return contract != nullptr && contract->is_ready ? std::optional{contract->apply} : std::nullopt;
}

Runtime::Contract Runtime::find_or_decode(const CodeHash& hash, Bytes wasm, bool urgent) {
    if (const std::scoped_lock lock{mutex_}; const Contract* const known = contracts_.find(hash)) return *known;
    const Module module = engine_.load(wasm, imports_, {.rules = Rules::antelope_deployed, .priority = urgent ? 1 : 0});
    const std::optional<Function> apply = module.function("apply");
    if (!apply || apply->type() != FunctionType{{ValueType::i64, ValueType::i64, ValueType::i64}, {}})
        throw ModuleError{ModuleError::Stage::unlinkable, "the contract exports no apply that takes three i64"};
    const std::scoped_lock lock{mutex_};
    return contracts_.add(hash, {module, *apply}, wasm.size() + contract_overhead);
}

std::optional<Function> Runtime::load(const CodeHash& hash, Bytes wasm, bool urgent, std::chrono::nanoseconds time) {
    const Contract contract = find_or_decode(hash, wasm, urgent);
    if (!contract.module.prepare(time)) return std::nullopt;
    const std::scoped_lock lock{mutex_};
    if (Contract* const kept = contracts_.find(hash)) kept->is_ready = true;
    return contract.apply;
}

std::optional<Trap> Runtime::run(Executor& executor, const Function& apply,
                                 const std::array<std::uint64_t, 3>& arguments, const RunOptions& options) {
    actions_.fetch_add(1, std::memory_order_relaxed);
    Outcome outcome = executor.run(apply, {arguments[0], arguments[1], arguments[2]}, options);
    if (outcome.interpreted) interpreted_.fetch_add(1, std::memory_order_relaxed);
    return std::move(outcome.trap);
}

std::string describe(const Trap& trap) {
    // Clients and tests know a bad address by these words.
    std::string text = trap.kind == TrapKind::out_of_bounds ? "access violation: " : "";
    text += to_string(trap.kind);
    if (!trap.detail.empty()) text += ": " + trap.detail;
    if (!trap.backtrace.empty()) text += " in function " + std::to_string(trap.backtrace.front().function);
    return text;
}

}  // namespace oribi::spring
