#include "tools/cli/commands.hpp"

#include "tools/cli/console.hpp"

#include <cstdlib>

namespace oribi::cli {
namespace {

std::filesystem::path cache_directory() {
    if (const char* const named = std::getenv("ORIBI_CACHE_DIR")) return named;
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "oribi"}, std::pair{"HOME", ".cache/oribi"}})
        if (const char* const base = std::getenv(variable); base != nullptr && base[0] == '/')
            return std::filesystem::path{base} / below;
    return {};
}

}  // namespace

EngineOptions default_engine_options() { return {.log = log, .cache_dir = cache_directory()}; }

void add_engine_option(Command& command, EngineOptions& options) {
    static constexpr Choice<Strategy> engines[] = {{"tiered", Strategy::tiered},
                                                   {"aot", Strategy::aot},
                                                   {"baseline", Strategy::baseline},
                                                   {"interpreter", Strategy::interpreter}};
    command.choice("--engine", options.strategy, engines, "What runs the code (default: tiered)");
}

void add_chain_option(Command& command, chain::Network& network) {
    static constexpr Choice<chain::Network> networks[] = {{"wax", chain::Network::wax}};
    command.choice("--chain", network, networks, "The chain has this network's own host functions from genesis");
}

void add_module_options(Command& command, ModuleFile& module) {
    static constexpr Choice<Rules> rule_sets[] = {{"wasm3", Rules::wasm3},
                                                  {"wasm2", Rules::wasm2},
                                                  {"antelope", Rules::antelope},
                                                  {"antelope-legacy", Rules::antelope_legacy}};
    command.argument("FILE", into(module.path), "A module, as .wasm or .wat; - is standard input");
    command.choice("--rules", module.rules, rule_sets,
                   "Which modules are admitted and how they behave (default: wasm3)");
}

}  // namespace oribi::cli
