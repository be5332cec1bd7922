#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"

namespace oribi::cli {
namespace {

std::string counted(std::size_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

int validate_module(const ModuleFile& module) {
    const ModuleInfo info =
        with_module(module.path, module.rules, [&](Bytes wasm) { return validate(wasm, module.rules); });
    print(escaped(module.path.string()) + ": valid, with " + counted(info.functions, "function") + ", " +
          counted(info.imports.size(), "import") + " and " + counted(info.exports.size(), "export") + "\n");
    return exit_success;
}

}  // namespace

void add_validate_command(CommandLine& command_line) {
    Command& command = command_line.add("validate", "Check a module against a rule set");
    add_module_options(command, command.runs(validate_module));
}

}  // namespace oribi::cli
