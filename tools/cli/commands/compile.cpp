#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/progress.hpp"

#include <oribi/antelope/contract.hpp>
#include <oribi/wasi/wasi.hpp>

namespace oribi::cli {
namespace {

struct CompileOptions {
    ModuleFile module;
    std::optional<Listing> emit;
    std::optional<std::filesystem::path> output;
};

/// They decide which calls are inlined.
const Imports& imports_under(Rules rules) {
    return semantics_of(rules) == Semantics::antelope ? antelope::imports() : wasi::imports();
}

void list(Bytes wasm, const CompileOptions& options) {
    const Rules rules = options.module.rules;
    const std::string listing =
        Engine{default_engine_options()}.listing(wasm, *options.emit, imports_under(rules), {.rules = rules});
    options.output ? write_file(*options.output, std::as_bytes(std::span{listing})) : print(listing);
}

void compile_ahead(Bytes wasm, const CompileOptions& options) {
    const EngineOptions settings = default_engine_options();
    const bool wants_cache = !settings.cache_dir.empty();
    if (!wants_cache && options.output)
        log(LogLevel::warning, "there is no code cache, so the native code is not kept");
    const Rules rules = options.module.rules;
    const Module module =
        Engine{settings}.load(wasm, imports_under(rules), {.rules = rules, .strategy = Strategy::aot});
    const CompileStatus status = wait_with_progress(module);
    if (status.state == CompileState::failed)
        throw std::runtime_error{options.module.path.string() + ": " + status.reason};
    if (!wants_cache && !options.output)
        throw std::runtime_error{
            "it compiles, but there is no code cache to keep the native code in: set ORIBI_CACHE_DIR"};
    if (wants_cache && !status.cached)
        throw std::runtime_error{options.module.path.string() + ": its native code could not be kept in " +
                                 settings.cache_dir.string()};
    if (status.slow_functions != 0)
        log(LogLevel::info, std::to_string(status.slow_functions) + " of " + std::to_string(module.info().functions) +
                                " functions keep every access to memory in its place, and run more slowly");
    if (options.output) write_compiled(*options.output, wasm);
}

int compile(const CompileOptions& options) {
    const std::filesystem::path input = is_standard_input(options.module.path) ? "/dev/stdin" : options.module.path;
    if (std::error_code absent; options.output && equivalent(*options.output, input, absent))
        throw std::invalid_argument{options.output->string() + ": the output would overwrite the input"};

    with_module(options.module.path, options.module.rules,
                [&](Bytes wasm) { options.emit ? list(wasm, options) : compile_ahead(wasm, options); });
    return exit_success;
}

}  // namespace

void add_compile_command(CommandLine& command_line) {
    static constexpr Choice<Listing> listings[] = {{"ir", Listing::ir}, {"asm", Listing::assembly}};
    Command& command = command_line.add("compile", "Compile a module ahead of time, or show its code");
    CompileOptions& options = command.runs(compile);
    add_module_options(command, options.module);
    command.choice("--emit", options.emit, listings, "Show the optimised LLVM IR, or the assembly");
    command.option("-o,--output", "OUT", into(options.output), "Write the listing, or a file for `run`, here");
}

}  // namespace oribi::cli
