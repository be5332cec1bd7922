// The first byte picks the rules. A module that they admit also runs, briefly, on the interpreter.

#include <oribi/oribi.hpp>
#include "tests/differential/generator.hpp"
#include "tests/fuzz/target.hpp"

namespace oribi::fuzz {
namespace {

constexpr std::array rule_sets{Rules::wasm2, Rules::antelope, Rules::antelope_legacy, Rules::antelope_legacy_producer,
                               Rules::antelope_deployed};

std::vector<Input> seeds() {
    std::vector<Input> inputs;
    for (std::size_t seed = 0; seed < 100; ++seed) {
        differential::Case made = differential::generate(seed);
        const std::size_t rules = made.options.rules == Rules::wasm2 ? 0 : 1 + seed % (rule_sets.size() - 1);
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

void run(Bytes input) try {
    static const Engine engine{{.strategy = Strategy::interpreter, .self_check = true}};
    static Executor executor{engine};
    if (input.empty()) return;
    const Rules rules = rule_sets[std::to_integer<std::size_t>(input[0]) % rule_sets.size()];
    const ModuleInfo info = validate(input.subspan(1), rules);
    const Module module = engine.load(input.subspan(1), imports_for(info), {.rules = rules});
    if (info.exports.empty() || info.exports.back().kind != ExternKind::function) return;

    std::vector<Value> arguments;
    for (const ValueType type : info.exports.back().type.params)
        arguments.emplace_back(type, Slot{type == ValueType::i32 ? 1000U : 0U, 0});
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{2};
    (void)executor.run(*module.function(info.exports.back().name), arguments,
                       {.max_pages = 8, .max_call_depth = 251, .deadline = deadline});
} catch (const ModuleError&) {
    return;
} catch (const ResourceError&) {
    return;
}

}  // namespace

constinit const Target module_target{"module", seeds, run};

}  // namespace oribi::fuzz
