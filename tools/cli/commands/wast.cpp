#include <oribi/store.hpp>
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/values.hpp"
#include "tools/wat/assemble.hpp"
#include "tools/wat/json_script.hpp"

#include <algorithm>

namespace oribi::cli {
namespace {

using Kind = text::Command::Kind;

/// What the suite imports.
constexpr std::string_view spectest_fields = R"wat(
  (func (export "print")) (func (export "print_i32") (param i32)) (func (export "print_i64") (param i64))
  (func (export "print_f32") (param f32)) (func (export "print_f64") (param f64))
  (func (export "print_i32_f32") (param i32 f32)) (func (export "print_f64_f64") (param f64 f64))
  (global (export "global_i32") i32 (i32.const 666)) (global (export "global_i64") i64 (i64.const 666))
  (global (export "global_f32") f32 (f32.const 666.6)) (global (export "global_f64") f64 (f64.const 666.6))
  (table (export "table") 10 20 funcref) (memory (export "memory") 1 2))wat";

std::vector<std::byte> spectest(Rules rules) {
    const std::string module = "(module" + std::string{spectest_fields};
    if (rules != Rules::wasm3) return text::assemble(module + ')');
    // The assembler knows no 64-bit tables, so the second table gets that flag afterwards.
    std::vector<std::byte> wasm = text::assemble(
        module + R"wat((table (export "table64") 10 20 funcref) (memory (export "shared_memory") 1 2 shared)))wat");
    constexpr std::byte has_maximum{1}, is_64_bit{4};
    constexpr std::byte table_type[] = {static_cast<std::byte>(ValueType::funcref), has_maximum, std::byte{10},
                                        std::byte{20}};
    std::ranges::find_end(wasm, table_type)[1] |= is_64_bit;
    return wasm;
}

/// How the suite's messages for each kind of trap begin.
constexpr std::pair<std::string_view, TrapKind> trap_messages[] = {
    {"out of bounds memory", TrapKind::out_of_bounds},
    {"out of bounds table", TrapKind::table_out_of_bounds},
    {"unreachable", TrapKind::unreachable},
    {"integer divide by zero", TrapKind::division_by_zero},
    {"integer overflow", TrapKind::division_overflow},
    {"integer overflow", TrapKind::invalid_conversion},
    {"invalid conversion", TrapKind::invalid_conversion},
    {"undefined", TrapKind::indirect_call},
    {"uninitialized", TrapKind::indirect_call},
    {"indirect call", TrapKind::indirect_call},
    {"call stack exhausted", TrapKind::call_depth},
    {"null ", TrapKind::null_reference},
    {"out of bounds array", TrapKind::array_out_of_bounds},
    {"cast", TrapKind::failed_cast},
    {"unaligned atomic", TrapKind::unaligned_atomic},
    {"expected shared memory", TrapKind::invalid_wait},
    {text::uncaught_exception, TrapKind::uncaught_exception},
};

std::string joined(const auto& items, const char* separator, const auto& format) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : separator) + format(item);
    return text;
}

std::string describe(const std::vector<Value>& values) { return '(' + joined(values, ", ", format_value) + ')'; }

std::string describe(const std::vector<text::Alternatives>& results) {
    const auto one = [](const text::Pattern& pattern) {
        if (pattern.referent) return std::string{name_of(*pattern.referent)};
        return (pattern.inverted ? "not " : "") + format_value(pattern.value);
    };
    return '(' + joined(results, ", ", [&](const auto& result) { return joined(result, " or ", one); }) + ')';
}

bool admits(const text::Alternatives& alternatives, const Value& actual) {
    return std::ranges::any_of(alternatives, [&](const text::Pattern& pattern) { return pattern.matches(actual); });
}

/// Runs the commands of a script. One that fails throws, with the reason.
class Session {
public:
    Session(const EngineOptions& options, Rules rules) : rules_{rules}, engine_{options} {
        store_.publish("spectest", store_.instantiate(executor_, load(spectest(rules))).instance.value());
    }

    void run(const text::Command& command) {
        switch (command.kind) {
        case Kind::module:
            if (command.failure) return instantiate(command, load(command.module));
            instances_.erase("");
            return instantiate(command, define(command));
        case Kind::define: return void(define(command));
        case Kind::instantiate: instances_.erase(""); return instantiate(command, definition(command));
        case Kind::publish: return store_.publish(command.name, instance(command));
        case Kind::invoke: return check(command, invoke(command));
        case Kind::get: return check(command, {{exported(command, instance(command).global(command.name))}});
        case Kind::refused: return expect_module_error(command, [&] { validate(command.module, rules_); });
        case Kind::unlinkable: {
            const Module module =
                engine_.load(command.module, {}, {.rules = rules_, .strategy = Strategy::interpreter});
            return expect_module_error(command, [&] { (void)store_.instantiate(executor_, module); });
        }
        case Kind::skipped: return;
        }
    }

private:
    template <class T>
    static T exported(const text::Command& command, std::optional<T> found) {
        if (!found) throw std::runtime_error{"there is no such export as '" + command.name + "'"};
        return std::move(*found);
    }

    [[nodiscard]] const Instance& instance(const text::Command& command) const {
        const auto found = instances_.find(command.instance);
        if (found == instances_.end()) throw std::runtime_error{"there is no instance to use"};
        return found->second;
    }

    [[nodiscard]] const Module& definition(const text::Command& command) const {
        const auto found = definitions_.find(command.name);
        if (found == definitions_.end()) throw std::runtime_error{"there is no module to instantiate"};
        return found->second;
    }

    [[nodiscard]] Module load(Bytes wasm) const {
        Module module = engine_.load(wasm, {}, {.rules = rules_});
        // Falling back to the interpreter would hide a fault of the compiler.
        if (const CompileStatus status = engine_.strategy() == Strategy::aot ? module.wait() : CompileStatus{};
            !status.reason.empty())
            throw std::runtime_error{status.reason};
        return module;
    }

    Module define(const text::Command& command) {
        definitions_.erase("");
        Module module = load(command.module);
        definitions_.insert_or_assign("", module);
        definitions_.insert_or_assign(command.instance, module);
        return module;
    }

    void instantiate(const text::Command& command, const Module& module) {
        const auto [outcome, made] = store_.instantiate(executor_, module);
        check(command, outcome);
        if (!made) return;
        instances_.insert_or_assign("", *made);
        instances_.insert_or_assign(command.instance, *made);
    }

    Outcome invoke(const text::Command& command) {
        const Instance& target = instance(command);
        return target.call(executor_, exported(command, target.module().function(command.name)), command.arguments);
    }

    static void check(const text::Command& command, const Outcome& outcome) {
        const std::string got = outcome.trap ? std::string{to_string(outcome.trap->kind)} : describe(outcome.results);
        if (command.failure) {
            const auto is_it = [&](const auto& row) {
                return outcome.trap && outcome.trap->kind == row.second && command.failure->starts_with(row.first);
            };
            if (std::ranges::none_of(trap_messages, is_it))
                throw std::runtime_error{"expected the trap '" + *command.failure + "', got " + got};
        } else if (outcome.trap) {
            throw std::runtime_error{"unexpected trap: " + got};
        } else if (command.results && !std::ranges::equal(*command.results, outcome.results, admits)) {
            throw std::runtime_error{"expected " + describe(*command.results) + ", got " + got};
        }
    }

    static void expect_module_error(const text::Command& command, const auto& attempt) {
        try {
            attempt();
        } catch (const ModuleError&) {
            return;
        }
        throw std::runtime_error{"expected the error '" + *command.failure + "', but the module was accepted"};
    }

    Rules rules_;
    Engine engine_;
    Executor executor_{engine_};
    Store store_;
    std::map<std::string, Instance> instances_;  ///< By name, and the latest under the empty one.
    std::map<std::string, Module> definitions_;  ///< They are found as instances are.
};

struct WastOptions {
    std::filesystem::path file;
    std::optional<Rules> rules;
    EngineOptions engine = default_engine_options();
};

struct Script {
    std::vector<text::Command> commands;
    Rules default_rules;
};

Script read_script(const std::filesystem::path& file) try {
    const std::string source = read_text(file);
    const std::size_t first = source.find_first_not_of(" \t\r\n");
    if (file.extension() != ".json" && (first == std::string::npos || source[first] != '{'))
        return {text::parse_script(source), Rules::wasm2};
    const auto read_beside = [&](const std::string& name) { return read_file(file.parent_path() / name); };
    return {text::parse_json_script(source, read_beside), Rules::wasm3};
} catch (const std::invalid_argument& error) {
    throw std::invalid_argument{file.string() + ": " + error.what()};
}

int wast(const WastOptions& options) {
    const auto [commands, default_rules] = read_script(options.file);
    // A script's modules are many and small, and would push real programs out of the cache.
    EngineOptions engine = options.engine;
    engine.cache_dir.clear();
    Session session{engine, options.rules.value_or(default_rules)};
    std::size_t failed = 0;
    for (const text::Command& command : commands) {
        try {
            session.run(command);
        } catch (const std::exception& error) {
            log(LogLevel::error, options.file.string() + ':' + std::to_string(command.line) + ": " + error.what());
            ++failed;
        }
    }
    const auto skipped = static_cast<std::size_t>(std::ranges::count(commands, Kind::skipped, &text::Command::kind));
    if (skipped > 0) log(LogLevel::info, std::to_string(skipped) + " assertions that a text is malformed were skipped");
    print(std::to_string(commands.size() - skipped - failed) + " passed, " + std::to_string(failed) + " failed\n");
    return failed == 0 ? exit_success : exit_failed;
}

}  // namespace

void add_wast_command(CommandLine& command_line) {
    static constexpr Choice<Rules> rule_sets[] = {{"wasm3", Rules::wasm3}, {"wasm2", Rules::wasm2}};
    Command& command = command_line.add("wast", "Run a script in the format of WebAssembly's test suite");
    WastOptions& options = command.runs(wast);
    command.argument("FILE", into(options.file), "A .wast script, or the JSON that wast2json makes of one");
    command.choice("--rules", options.rules, rule_sets,
                   "Which modules are admitted (default: wasm3 for JSON, wasm2 for text)");
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
