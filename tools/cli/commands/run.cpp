#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/profile.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/values.hpp"

#include <oribi/store.hpp>
#include <oribi/wasi/wasi.hpp>

#include <algorithm>
#include <cstdlib>

namespace oribi::cli {
namespace {

/// What a shell shows for a native program that aborted.
constexpr int exit_trapped = 134;

/// Native programs recurse hundreds of thousands deep on the usual 8 MiB of stack. The library's default is lower.
constexpr std::uint32_t default_call_depth = 500'000;

struct RunCommandOptions {
    ModuleFile module;
    std::optional<std::string> invoke;
    std::vector<std::string> arguments;
    wasi::ProcessOptions process;
    std::optional<std::chrono::nanoseconds> timeout;
    std::optional<std::uint32_t> max_call_depth;
    std::optional<std::uint64_t> fuel;
    std::uint32_t max_heap_mb = RunOptions{}.max_heap_bytes >> 20;
    bool profile = false;
    EngineOptions engine = default_engine_options();
};

wasi::Directory parse_directory(const std::string& text) {
    const std::size_t split = text.find("::");
    wasi::Directory directory{text.substr(0, split), split == std::string::npos ? text : text.substr(split + 2)};
    if (directory.host.empty() || directory.guest.empty()) throw std::invalid_argument{"HOST or HOST::GUEST"};
    return directory;
}

/// A name alone passes on the host's value, if it has one.
void add_variable(std::vector<std::string>& environment, const std::string& text) {
    if (text.empty() || text.starts_with('=')) throw std::invalid_argument{"NAME=VALUE or NAME"};
    const std::size_t split = text.find('=');
    const char* const value = split != std::string::npos ? text.c_str() + split + 1 : std::getenv(text.c_str());
    const std::string start = text.substr(0, split) + '=';
    std::erase_if(environment, [&](const std::string& earlier) { return earlier.starts_with(start); });
    if (value != nullptr) environment.push_back(start + value);
}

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
        throw std::invalid_argument{"'" + *options.invoke + "' has the type " + to_string(type) + ", so it takes " +
                                    std::to_string(type.params.size()) +
                                    (type.params.size() == 1 ? " argument, not " : " arguments, not ") +
                                    std::to_string(texts.size())};
    std::vector<Value> values;
    for (std::size_t index = 0; index < texts.size(); ++index) {
        const auto value = parse_value(type.params[index], texts[index]);
        if (!value)
            throw std::invalid_argument{"argument " + std::to_string(index + 1) + " of '" + *options.invoke +
                                        "': expected " + std::string{to_string(type.params[index])} + ", not '" +
                                        texts[index] + "'"};
        values.push_back(*value);
    }
    return values;
}

/// A reactor with no `_start` is run by initialising it, which is where Kotlin puts `main`.
std::string entry_point(const Module& module, const RunCommandOptions& options) {
    return options.invoke.value_or(!module.function("_start") && module.function("_initialize") ? "_initialize"
                                                                                                : "_start");
}

Function function_to_call(const Module& module, const RunCommandOptions& options) {
    const std::string name = entry_point(module, options);
    const auto function = module.function(name);
    if (!function)
        throw std::invalid_argument{options.module.path.string() + ": no function '" + name + "' is exported" +
                                    (options.invoke ? "" : ", so name one with --invoke") + "; it exports " +
                                    exported_functions(module)};
    return *function;
}

/// In a new instance. A reactor is initialised first. The fuel is that of all the runs together.
Outcome call(const Engine& engine, const Module& module, const Function& function, std::span<const Value> arguments,
             const RunCommandOptions& options, RunOptions run_options) {
    Executor executor{engine};
    if (semantics_of(options.module.rules) == Semantics::antelope)
        return executor.run(function, arguments, run_options);

    auto [outcome, instance] = Store{}.instantiate(executor, module, run_options);
    if (!instance) return outcome;
    const auto go_on = [&](const Function& next, std::span<const Value> values) {
        if (outcome.trap || outcome.exit_code) return;
        const std::uint64_t used = outcome.fuel;
        if (options.fuel) run_options.fuel = *options.fuel - used;
        outcome = instance->call(executor, next, values, run_options);
        outcome.fuel += used;
    };
    if (const auto initialise = module.function("_initialize");
        initialise && entry_point(module, options) != "_initialize")
        go_on(*initialise, {});
    go_on(function, arguments);
    return outcome;
}

int exit_status(const Outcome& outcome, bool is_program) {
    if (outcome.trap) return is_program ? exit_trapped : exit_failed;
    // Only eight bits reach the parent, and a failure must not turn into success.
    const int code = outcome.exit_code.value_or(exit_success);
    return code != 0 && (code & 0xff) == 0 ? exit_failed : code & 0xff;
}

int run_module(Bytes wasm, const RunCommandOptions& options) {
    wasi::ProcessOptions settings = options.process;
    settings.arguments = options.invoke ? std::vector<std::string>{} : options.arguments;
    settings.arguments.insert(settings.arguments.begin(), options.module.path.filename());
    wasi::Process process{std::move(settings)};

    const Engine engine{metered(options.engine, options.fuel || options.profile)};
    const ProfileReport profile{engine, options.profile};
    const Module module = engine.load(wasm, wasi::imports(), {.rules = options.module.rules, .standalone = true});
    const Function function = function_to_call(module, options);
    const auto arguments = options.invoke ? parse_arguments(options, function.type()) : std::vector<Value>{};
    if (engine.strategy() == Strategy::aot) wait_with_progress(module);

    RunOptions run_options{.context = &process,
                           .max_call_depth = options.max_call_depth,
                           .fuel = options.fuel,
                           .max_heap_bytes = std::uint64_t{options.max_heap_mb} << 20};
    if (!options.max_call_depth && semantics_of(options.module.rules) != Semantics::antelope)
        run_options.max_call_depth = default_call_depth;
    if (options.timeout) run_options.deadline = std::chrono::steady_clock::now() + *options.timeout;
    Outcome outcome = call(engine, module, function, arguments, options, run_options);
    if (outcome.trap) {
        engine.add_source_lines(outcome.trap->backtrace);
        report(*outcome.trap);
        report(outcome.trap->backtrace);
    }
    if (options.fuel) log(LogLevel::info, "used " + std::to_string(outcome.fuel) + " fuel");
    if (!outcome.exit_code)
        for (const Value& result : outcome.results) print(format_value(result) + "\n");
    // WASI's are the only imports there can be.
    return exit_status(outcome, !options.invoke || !module.info().imports.empty());
}

int run_module(const RunCommandOptions& options) {
    return with_module(options.module.path, options.module.rules,
                       [&](Bytes wasm) { return run_module(wasm, options); });
}

}  // namespace

void add_run_command(CommandLine& command_line) {
    Command& command = command_line.add("run", "Run a WASI program, or call a function of a module");
    RunCommandOptions& options = command.runs(run_module);
    const auto grant = [&](const std::string& text) { options.process.directories.push_back(parse_directory(text)); };
    const auto export_variable = [&](const std::string& text) { add_variable(options.process.environment, text); };

    add_module_options(command, options.module);
    command.option("--invoke", "EXPORT", into(options.invoke), "Call this function, not _start, and print its results");
    command.option("--dir", "HOST[::GUEST]", grant, "Let it read and change a directory", Command::Count::any);
    command.option("--env", "NAME[=VALUE]", export_variable, "Give it an environment variable", Command::Count::any);
    command.option("--timeout", "T", into(options.timeout), "Stop it after this long, such as 500ms or 2s");
    command.option("--fuel", "N", into(options.fuel), "Stop it once it has used this much fuel, and say what it used");
    command.option("--max-call-depth", "N", into(options.max_call_depth),
                   "The most frames that may be live (default: " + std::to_string(default_call_depth) + ", or " +
                       std::to_string(Limits{}.max_call_depth) + " under Antelope's rules)");
    command.option("--max-heap-mb", "N", into(options.max_heap_mb),
                   "The most MiB that live structs, arrays and exceptions may take (default: " +
                       std::to_string(options.max_heap_mb) + ')');
    add_engine_option(command, options.engine);
    add_profile_option(command, options.profile);
    command.trailing("FILE", options.arguments, "an argument of the program or the function.");
}

}  // namespace oribi::cli
