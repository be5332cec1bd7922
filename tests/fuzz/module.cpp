// The first byte picks the rules. A module that they admit also runs, briefly: for one target on the interpreter, and
// for the other on baseline code too, which must end in the same way.

#include <oribi/oribi.hpp>
#include "compiler/baseline/compiler.hpp"
#include "tests/differential/generator.hpp"
#include "tests/fuzz/target.hpp"

namespace oribi::fuzz {
namespace {

constexpr std::array rule_sets{Rules::wasm3,
                               Rules::wasm2,
                               Rules::antelope,
                               Rules::antelope_legacy,
                               Rules::antelope_legacy_producer,
                               Rules::antelope_deployed};

std::vector<Input> seeds() {
    std::vector<Input> inputs;
    for (std::size_t seed = 0; seed < 100; ++seed) {
        differential::Case made = differential::generate(seed);
        const std::size_t rules = made.options.rules == Rules::wasm3   ? 0
                                  : made.options.rules == Rules::wasm2 ? 1
                                                                       : 2 + seed % (rule_sets.size() - 2);
        made.wasm.insert(made.wasm.begin(), static_cast<std::byte>(rules));
        inputs.push_back(std::move(made.wasm));
    }
    return inputs;
}

/// Each returns zeros, which are values of every type.
Imports imports_for(const ModuleInfo& info) {
    Imports imports;
    for (const Extern& import : info.imports) {
        const auto call = [](void* results, Caller& /*caller*/, Slot* slots) noexcept {
            std::fill_n(slots, *static_cast<std::size_t*>(results), Slot{});
        };
        imports.define(import.module, import.name,
                       HostFunction{import.type, call, std::make_shared<std::size_t>(import.type.results.size())});
    }
    return imports;
}

/// Nothing if there is nothing to call, or the call takes too long.
std::optional<Outcome> call(Bytes wasm, Rules rules, Strategy strategy) {
    static const Engine engine{{.self_check = true}};
    static Executor executor{engine};
    const ModuleInfo info = validate(wasm, rules);
    const Module module = engine.load(wasm, imports_for(info), {.rules = rules, .strategy = strategy});
    if (info.exports.empty() || info.exports.back().kind != ExternKind::function) return std::nullopt;

    std::vector<Value> arguments;
    for (const ValueType type : info.exports.back().type.params)
        arguments.emplace_back(type, Slot{type == ValueType::i32 ? 1000U : 0U, 0});
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::milliseconds{strategy == Strategy::baseline ? 20 : 2};
    Outcome outcome =
        executor.run(*module.function(info.exports.back().name), arguments,
                     {.max_pages = 8, .max_call_depth = 251, .deadline = deadline, .max_heap_bytes = 1 << 20});
    if (outcome.trap && outcome.trap->kind == TrapKind::deadline) return std::nullopt;
    // A reference is an address or a handle, so only what it refers to can be compared.
    for (Value& value : outcome.results)
        if (wasm::is_reference(value.type())) value = static_cast<std::uint32_t>(referent_of(value));
    return outcome;
}

/// Every function, called or not, compiles within the bounds that stacks are sized by.
void compile_all(Bytes wasm, Rules rules) {
    const wasm::Module module = wasm::decode(wasm, rules);
    if (!baseline::accepts(module)) return;
    const std::vector<baseline::Target> targets(module.functions.size() + module.types.size());
    const baseline::Links links{module, targets.data()};
    const std::size_t largest = baseline::largest_frame(module);
    for (std::uint32_t target = 0; target < targets.size(); ++target) {
        const std::size_t frame = baseline::Compilation{links, target}.finish().frame.bytes + sizeof(void*);
        // The bound leaves out routines for the host that no code in the module could call.
        check(frame <= largest || target < module.imported_functions || target >= module.functions.size());
    }
}

template <bool with_baseline>
void run(Bytes input) try {
    if (input.empty()) return;
    const Rules rules = rule_sets[std::to_integer<std::size_t>(input[0]) % rule_sets.size()];
    const std::optional<Outcome> expected = call(input.subspan(1), rules, Strategy::interpreter);
    if (!with_baseline) return;
    compile_all(input.subspan(1), rules);
    const std::optional<Outcome> found = call(input.subspan(1), rules, Strategy::baseline);
    if (!expected || !found) return;
    check(found->results == expected->results && found->trap.has_value() == expected->trap.has_value());
    check(!found->trap || found->trap->kind == expected->trap->kind);
} catch (const ModuleError&) {
    return;
} catch (const ResourceError&) {
    return;
}

}  // namespace

constinit const Target module_target{"module", seeds, run<false>};
constinit const Target baseline_target{"baseline", seeds, run<true>};

}  // namespace oribi::fuzz
