// Runs modules from binaryen's `wasm-opt -ttf` on every engine, and prints what they do for against_v8.mjs.

#include <oribi/store.hpp>
#include "compiler/wasm/module.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/values.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

namespace oribi::differential {
namespace {

/// As JavaScript can tell values apart. A float is the bits of a double, and a vector is logged in halves.
std::string show(const Value& value) {
    if (value.type() == ValueType::f32) return show(double{value.as<float>()});
    if (value.type() == ValueType::f64)
        return std::isnan(value.as<double>()) ? "nan" : std::to_string(value.as<std::uint64_t>());
    if (value.type() == ValueType::v128) return show(value.bits().low) + "\nlog " + show(value.bits().high);
    if (!wasm::is_reference(value.type())) return cli::format_value(value);
    const Referent referent = referent_of(value);
    if (referent == Referent::i31) return std::to_string(i31_of(value));
    return referent == Referent::null ? "null" : referent == Referent::function ? "function" : "object";
}

bool javascript_can_call(const wasm::Signature& type) {
    const auto can_pass = [](wasm::Type value) {
        return value.kind() != ValueType::v128 && value.kind() != ValueType::exnref;
    };
    return std::ranges::all_of(type.params, can_pass) && std::ranges::all_of(type.results, can_pass);
}

/// Every import notes its arguments and returns zeros.
Imports noting_imports(const wasm::Module& module) {
    const auto note = [](void* state, Caller& caller, Slot* cells) noexcept {
        const FunctionType& type = *static_cast<const FunctionType*>(state);
        std::string& text = *caller.context<std::string>();
        for (std::size_t i = 0; i < type.params.size(); ++i) text += "log " + show({type.params[i], cells[i]}) + '\n';
        std::fill_n(cells, type.results.size(), Slot{});
    };
    Imports imports;
    for (const wasm::Import& import : module.imports) {
        if (import.kind != ExternKind::function) continue;
        const FunctionType& type = module.type_of(import.index);
        imports.define(import.module, import.name, HostFunction{type, note, std::make_shared<FunctionType>(type)});
    }
    return imports;
}

std::string ending_of(const Outcome& outcome) {
    if (outcome.trap) return outcome.trap->kind == TrapKind::uncaught_exception ? "exception\n" : "trap\n";
    std::string text = "results";
    for (const Value& result : outcome.results) text += ' ' + show(result);
    return text + '\n';
}

std::string kinds_of(const std::vector<ValueType>& types) {
    std::string text;
    for (const ValueType type : types) text.append(text.empty() ? "" : ",").append(to_string(type));
    return text;
}

/// Calls each export with zeros, in one instance.
std::string transcribe(const Engine& engine, Bytes binary, Strategy strategy, bool always_collects) {
    const wasm::Module decoded = wasm::decode(binary, Rules::wasm3);
    const Module module = engine.load(binary, noting_imports(decoded), {.rules = Rules::wasm3, .strategy = strategy});
    if (const std::string reason = strategy == Strategy::aot ? module.wait().reason : ""; !reason.empty())
        throw std::runtime_error{reason};
    std::string text;
    const RunOptions options{.context = &text, .collects_at_every_allocation = always_collects};
    Executor executor{engine};
    const auto [started, instance] = Store{}.instantiate(executor, module, options);
    text += ending_of(started);
    if (!instance) return text;
    for (const wasm::Export& entry : decoded.exports) {
        if (entry.kind != ExternKind::function) continue;
        const wasm::Signature& declared = decoded.signatures[decoded.functions[entry.index].type];
        if (!javascript_can_call(declared) || !std::ranges::all_of(declared.params, &wasm::Type::has_default)) continue;
        const auto& [params, results] = decoded.type_of(entry.index);
        text += fmt::format("call {} {} {}\n", entry.name, kinds_of(params), kinds_of(results));
        std::vector<Value> zeros;
        zeros.reserve(params.size());
        for (const ValueType param : params) zeros.emplace_back(param, Slot{});
        const Outcome outcome = instance->call(executor, module.function(entry.name).value(), zeros, options);
        text += ending_of(outcome);
    }
    return text;
}

/// True if the engines agree.
bool compare_engines(const Engine& engine, const std::string& file) try {
    const std::vector<std::byte> binary = read_file(file);
    const std::string expected = transcribe(engine, binary, Strategy::interpreter, false);
    cli::print("module " + file + '\n' + expected);
    for (const Strategy strategy : {Strategy::interpreter, Strategy::baseline, Strategy::aot})
        if (transcribe(engine, binary, strategy, true) != expected)
            throw std::runtime_error{"strategy " + std::to_string(static_cast<int>(strategy)) + " differs"};
    return true;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", file, error.what());
    return false;
}

}  // namespace
}  // namespace oribi::differential

int main(int argc, char** argv) {
    const oribi::Engine engine{{.compile_workers = 1, .self_check = true}};
    bool agree = true;
    for (const char* const file : std::span{argv + 1, argv + argc})
        agree &= oribi::differential::compare_engines(engine, file);
    return agree ? oribi::cli::exit_success : oribi::cli::exit_failed;
}
