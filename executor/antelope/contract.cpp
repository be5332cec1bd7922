#include "executor/antelope/host.hpp"

#include <oribi/antelope/known_keys.hpp>

#include <algorithm>

namespace oribi::antelope {
namespace {

constexpr ErrorCode bad_module = ErrorCode::wasm_serialization_error;

using AllowedImports = std::optional<std::span<const std::string>>;

void check_import(const Extern& import, FeatureSet features, AllowedImports allowed) {
    const HostFunction* function = imports().find(import.module, import.name);
    require(function != nullptr, bad_module, "there is no host function ", import.module, ".", import.name);
    if (function->type != import.type)
        fail(bad_module, import.name, " is imported as ", to_string(import.type), " but has the type ",
             to_string(function->type));
    if (allowed && std::ranges::find(*allowed, import.name) != allowed->end()) return;

    const auto common = std::ranges::find(host_functions(), import.name, &HostFunctionInfo::name);
    require(common != host_functions().end(), bad_module, "there is no host function ", import.module, ".", import.name,
            " on this chain: only WAX has it");
    if (const auto gate = common->gate; gate && !features.has(*gate)) {
        fail(bad_module, import.name, " needs the protocol feature ",
             std::ranges::find(all_features(), *gate, &FeatureInfo::feature)->name);
    }
    require(!allowed, bad_module, "this chain does not allow the import ", import.name);
}

/// Before CONFIGURABLE_WASM_LIMITS2, nodes apply some limits after parsing a module, and report those differently.
bool is_found_after_parsing(const ModuleError& error) {
    using enum ModuleError::Limit;
    constexpr std::array limits{static_offset,        initial_pages, data_end, table_elements,
                                mutable_global_bytes, local_bytes,   nesting};
    return std::ranges::find(limits, error.limit()) != limits.end();
}

void check_apply(const FunctionType* type, ErrorCode code) {
    require(type != nullptr, code, "the contract exports no function named apply");
    if (*type != FunctionType{{ValueType::i64, ValueType::i64, ValueType::i64}, {}})
        fail(code, "apply must take three i64 and return nothing, but has the type ", to_string(*type));
}

/// `code` is a binary or a `ValidModule`.
Module load(const Engine& engine, const auto& code, const std::optional<Digest>& hash, int priority) try {
    return engine.load(code, imports(), {.rules = Rules::antelope_deployed, .priority = priority, .sha256 = hash});
} catch (const ModuleError& error) {
    fail(ErrorCode::wasm_execution_error, error.what());
}

Function apply_of(const Module& module) {
    std::optional<Function> apply = module.function("apply");
    check_apply(apply ? &apply->type() : nullptr, ErrorCode::wasm_execution_error);
    return std::move(*apply);
}

Rules setcode_rules(FeatureSet features, bool producing) {
    if (features.has(Feature::configurable_wasm_limits2)) return Rules::antelope;
    return producing ? Rules::antelope_legacy_producer : Rules::antelope_legacy;
}

ErrorCode error_after_parsing(Rules rules) {
    return rules == Rules::antelope ? bad_module : ErrorCode::wasm_execution_error;
}

ValidModule validate_for_setcode(Bytes wasm, Rules rules, const Limits& limits) try {
    return {wasm, rules, limits};
} catch (const ModuleError& error) {
    fail(is_found_after_parsing(error) ? error_after_parsing(rules) : bad_module, error.what());
}

}  // namespace

ValidModule admit(Bytes wasm, FeatureSet features, const Limits& limits, bool producing,
                  AllowedImports allowed_imports) {
    return admit(validate_for_setcode(wasm, setcode_rules(features, producing), limits), features, limits, producing,
                 allowed_imports);
}

ValidModule admit(const ValidModule& module, FeatureSet features, const Limits& limits, bool producing,
                  AllowedImports allowed_imports) {
    const Rules rules = setcode_rules(features, producing);
    ValidModule valid = module.rules() == rules && module.limits() == limits
                            ? module
                            : validate_for_setcode(module.binary(), rules, limits);
    const ModuleInfo info = valid.info();
    const auto apply = std::ranges::find(info.exports, "apply", &Extern::name);
    check_apply(apply != info.exports.end() && apply->kind == ExternKind::function ? &apply->type : nullptr,
                error_after_parsing(rules));
    for (const Extern& import : info.imports) check_import(import, features, allowed_imports);
    return valid;
}

Contract::Contract(const Engine& engine, Bytes wasm, int priority)
    : module_{load(engine, wasm, std::nullopt, priority)}, apply_{apply_of(module_)} {}

Contract::Contract(const Engine& engine, Bytes wasm, const Digest& hash, int priority)
    : module_{load(engine, wasm, hash, priority)}, apply_{apply_of(module_)} {}

Contract::Contract(const Engine& engine, const ValidModule& module, const Digest& hash, int priority)
    : module_{load(engine, module, hash, priority)}, apply_{apply_of(module_)} {}

Runner::Runner(const Engine& engine, Chain& chain, Database& database)
    : executor_{engine}, host_{new Host{chain, database}} {}
Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;
Runner::~Runner() = default;

void Runner::begin_action() noexcept {
    if (!host_->touched_tables) return;
    for (Iterators& iterators : host_->iterators) iterators.clear();
    host_->touched_tables = false;
}

void Runner::use(const KnownKeys* keys) noexcept { host_->known_keys = keys != nullptr ? keys->memo_.get() : nullptr; }

Outcome Runner::deliver(const Contract& contract, const Delivery& delivery) try {
    const Limits& limits = host_->chain.parameters().wasm;
    host_->delivery = &delivery;
    Outcome outcome =
        executor_.run(contract.apply(), {delivery.receiver, delivery.action.account, delivery.action.name},
                      {.context = host_.get(),
                       .max_pages = limits.max_pages,
                       .max_call_depth = limits.max_call_depth,
                       .deadline = delivery.deadline,
                       .fuel = delivery.fuel,
                       .if_thrown = &thrown_});
    fuel_used_ = outcome.fuel;
    if (outcome.trap) [[unlikely]]
        throw Error{std::move(*outcome.trap)};
    return outcome;
} catch (Error& error) {
    // A host function threw it, if the run has said where.
    if (std::optional<Trap> where = std::exchange(thrown_.trap, std::nullopt)) {
        fuel_used_ = thrown_.fuel;
        error.set_backtrace(std::move(where->backtrace));
    }
    throw;
}

}  // namespace oribi::antelope
