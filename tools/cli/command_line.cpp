#include "tools/cli/command_line.hpp"

#include "tools/cli/console.hpp"

#include <CLI/CLI.hpp>

namespace oribi::cli {

void Command::flag(const std::string& name, bool& target, const std::string& help) {
    app_->add_flag(name, target, help);
}

void Command::option(const std::string& name, const std::string& value, Setter set, const std::string& help,
                     Count count) {
    const auto set_each = [name, set = std::move(set)](const CLI::results_t& texts) {
        for (const std::string& text : texts) {
            try {
                set(text);
            } catch (const std::invalid_argument& expected) {
                throw CLI::ValidationError{name, std::string{"expected "} + expected.what() + ", not '" + text + "'"};
            }
        }
        return true;
    };
    CLI::Option* option = app_->add_option(name, set_each, help)->type_name(value)->required(count == Count::required);
    if (count == Count::any) option->take_all();
    if (count == Count::any && option->get_positional()) option->expected(0, -1)->allow_extra_args();
}

void Command::runs(std::function<int()> run) {
    app_->callback([chosen = chosen_, run = std::move(run)] { *chosen = run; });
}

CommandLine::CommandLine(const std::string& description, const std::string& version)
    : app_{std::make_unique<CLI::App>(description, "oribi")} {
    app_->set_version_flag("--version", version);
    app_->require_subcommand(0, 1);
}

CommandLine::~CommandLine() = default;

Command CommandLine::add(const std::string& name, const std::string& help) {
    return Command{*app_->add_subcommand(name, help), chosen_};
}

int CommandLine::run(int argc, const char* const* argv) {
    try {
        app_->parse(argc, argv);
        if (!chosen_) throw CLI::RequiredError{"A command"};
    } catch (const CLI::Success& /*help*/) {
        print(app_->get_version_ptr()->count() != 0 ? app_->version() + "\n" : app_->help());
        return exit_success;
    } catch (const CLI::ParseError& error) {
        const auto commands = app_->get_subcommands();
        const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
        throw std::invalid_argument{std::string{error.what()} + " (see `oribi " + command + "--help`)"};
    }
    return chosen_();
}

}  // namespace oribi::cli
