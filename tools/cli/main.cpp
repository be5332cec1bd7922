#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"

int main(int argc, char** argv) {
    using namespace oribi::cli;
    try {
        CommandLine command_line{"An ahead-of-time WebAssembly executor for Antelope chains", "oribi " ORIBI_VERSION};
        add_replay_command(command_line);
        add_follow_command(command_line);
        add_diff_command(command_line);
        add_run_command(command_line);
        add_wast_command(command_line);
        add_push_command(command_line);
        add_table_command(command_line);
        add_serve_command(command_line);
        add_compile_command(command_line);
        add_validate_command(command_line);
        add_info_command(command_line);
        add_manual_command(command_line);
        return command_line.run(argc, argv);
    } catch (const std::bad_alloc&) {
        log(oribi::LogLevel::error, "out of memory");
    } catch (const std::exception& error) {
        log(oribi::LogLevel::error, error.what());
    }
    return exit_bad_input;
}
