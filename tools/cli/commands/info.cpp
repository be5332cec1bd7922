#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"

namespace oribi::cli {

void add_info_command(CommandLine& command_line) {
    command_line.add("info", "Show how Oribi runs on this machine").runs([] {
        const SystemInfo info = system_info();
        print("version: " + info.version + "\n");
        print(info.fsgsbase ? "gs: fsgsbase\n" : "gs: arch_prctl\n");
        print("gs reason: " + info.gs_reason + "\n");
        print("cpu features: " + info.cpu_features + "\n");
        return exit_success;
    });
}

}  // namespace oribi::cli
