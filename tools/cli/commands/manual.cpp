#include "tools/cli/commands.hpp"
#include "tools/cli/completion.hpp"
#include "tools/cli/console.hpp"

#include <fmt/format.h>

namespace oribi::cli {
namespace {

/// `text` as roff, which would otherwise make hyphens of the dashes in an option.
std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string{c};
    return escaped;
}

std::string man_section(const Usage& command) {
    std::string synopsis = "oribi " + command.name;
    std::string entries;
    for (const Usage::Option& option : command.options) {
        if (option.names.back() == "--help") continue;
        const std::string& name = option.names.front();
        if (option.positional()) synopsis += option.required ? " " + name : " [" + name + "]";
        entries += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(fmt::to_string(fmt::join(option.names, ", "))),
                               roff(option.value), roff(option.help));
    }
    if (!command.footer.empty()) entries += ".PP\n" + roff(command.footer) + ".\n";
    return fmt::format(".SS {}\n{}.\n{}", roff(synopsis), roff(command.help), entries);
}

std::string man_page(const Usage& program) {
    std::string commands;
    for (const Usage& command : program.commands) commands += man_section(command);
    return fmt::format(R"(.TH ORIBI 1 "" "oribi {}" "User Commands"
.SH NAME
oribi \- {}
.SH SYNOPSIS
.B oribi
\fICOMMAND\fR [\fIOPTION\fR]...
.SH COMMANDS
{}.SH EXIT STATUS
{} on success, {} if the guest trapped or the chain diverged, and {} for bad input or usage.
A WASI program gives its own status.
.SH SEE ALSO
The manual in \fIshare/doc/oribi\fR, whose \fIdocs/command\-line.md\fR lists the environment variables.
)",
                       ORIBI_VERSION, roff(program.help), commands, exit_success, exit_failed, exit_bad_input);
}

}  // namespace

void add_manual_command(CommandLine& command_line) {
    using Writer = std::string (*)(const Usage&);
    static constexpr Choice<Writer> formats[] = {
        {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
    const auto writer = std::make_shared<Writer>(man_page);
    Command& command = command_line.add("manual", "Print the man page or the shell completion");
    command.choice("--as", *writer, formats, "The format (default: man)");
    command.runs([writer, &command_line] {
        print((*writer)(command_line.usage()));
        return exit_success;
    });
}

}  // namespace oribi::cli
