#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"

namespace oribi::cli {
namespace {

struct CompileOptions {
    ModuleFile module;
    Listing emit = Listing::assembly;
    std::optional<std::filesystem::path> output;
};

int compile(const CompileOptions& options) {
    if (std::error_code absent; options.output && equivalent(*options.output, options.module.path, absent))
        throw std::invalid_argument{options.output->string() + ": the output would overwrite the input"};

    const std::string listing = with_module(options.module.path, [&](Bytes wasm) {
        return Engine{default_engine_options()}.listing(wasm, options.emit, {}, {.rules = options.module.rules});
    });
    if (options.output)
        write_file(*options.output, std::as_bytes(std::span{listing}));
    else
        print(listing);
    return exit_success;
}

}  // namespace

void add_compile_command(CommandLine& command_line) {
    static constexpr Choice<Listing> listings[] = {{"ir", Listing::ir}, {"asm", Listing::assembly}};
    Command& command = command_line.add("compile", "Show the code that a module compiles to");
    CompileOptions& options = command.runs(compile);
    add_module_options(command, options.module);
    command.choice("--emit", options.emit, listings, "Optimised LLVM IR, or assembly", Command::Count::required);
    command.option("-o,--output", "OUT", into(options.output), "Write to this file, not to standard output");
}

}  // namespace oribi::cli
