#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/values.hpp"

#include <oribi/executor.hpp>

namespace oribi::cli {
namespace {

struct RunCommandOptions {
    ModuleFile module;
    std::string invoke;
    std::vector<std::string> arguments;
    EngineOptions engine = default_engine_options();
};

/// The first few, to help with a misspelt name.
std::string exported_functions(const Module& module) {
    constexpr int most = 10;
    std::string names;
    int count = 0;
    for (const Extern& item : module.info().exports)
        if (item.kind == ExternKind::function && count++ < most) names += (names.empty() ? "" : ", ") + item.name;
    if (count > most) names += " and " + std::to_string(count - most) + " more";
    return count == 0 ? "none" : names;
}

std::vector<Value> parse_arguments(const RunCommandOptions& options, const FunctionType& type) {
    const std::vector<std::string>& texts = options.arguments;
    if (texts.size() != type.params.size())
        throw std::invalid_argument{"'" + options.invoke + "' has the type " + to_string(type) + ", so it takes " +
                                    std::to_string(type.params.size()) + " after --, not " +
                                    std::to_string(texts.size())};
    std::vector<Value> values;
    for (std::size_t index = 0; index < texts.size(); ++index) {
        const auto value = parse_value(type.params[index], texts[index]);
        if (!value)
            throw std::invalid_argument{"argument " + std::to_string(index + 1) + " of '" + options.invoke +
                                        "': expected " + std::string{to_string(type.params[index])} + ", not '" +
                                        texts[index] + "'"};
        values.push_back(*value);
    }
    return values;
}

int run_module(Bytes wasm, const RunCommandOptions& options) {
    const Engine engine{options.engine};
    const Module module = engine.load(wasm, {}, {.rules = options.module.rules});
    const auto function = module.function(options.invoke);
    if (!function)
        throw std::invalid_argument{options.module.path.string() + ": no function '" + options.invoke +
                                    "' is exported; it exports " + exported_functions(module)};

    const Outcome outcome = Executor{engine}.run(*function, parse_arguments(options, function->type()));
    if (outcome.trap) {
        report(*outcome.trap);
        return exit_failed;
    }
    for (const Value& result : outcome.results) print(format_value(result) + "\n");
    return exit_success;
}

int run(const RunCommandOptions& options) {
    return with_module(options.module.path, [&](Bytes wasm) { return run_module(wasm, options); });
}

}  // namespace

void add_run_command(CommandLine& command_line) {
    Command& command = command_line.add("run", "Call a function of a module and print its results");
    RunCommandOptions& options = command.runs(run);
    add_module_options(command, options.module);
    command.option("--invoke", "EXPORT", into(options.invoke), "The function to call", Command::Count::required);
    add_engine_option(command, options.engine);
    command.trailing(options.arguments, "the function's arguments");
}

}  // namespace oribi::cli
