#include "tools/cli/commands.hpp"

#include "tools/cli/console.hpp"

namespace oribi::cli {

EngineOptions default_engine_options() { return {.strategy = Strategy::aot, .log = log}; }

void add_engine_option(Command& command, EngineOptions& options) {
    static constexpr Choice<Strategy> engines[] = {{"aot", Strategy::aot}, {"interpreter", Strategy::interpreter}};
    command.choice("--engine", options.strategy, engines, "What runs the code (default: aot)");
}

void add_module_options(Command& command, ModuleFile& module) {
    static constexpr Choice<Rules> rule_sets[] = {
        {"wasm2", Rules::wasm2}, {"antelope", Rules::antelope}, {"antelope-legacy", Rules::antelope_legacy}};
    command.argument("FILE", into(module.path), "A module, as .wasm or .wat");
    command.choice("--rules", module.rules, rule_sets,
                   "Which modules are admitted and how they behave (default: wasm2)");
}

}  // namespace oribi::cli
