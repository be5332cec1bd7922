#include "tools/cli/command_line.hpp"

#include "tools/cli/console.hpp"

#include <CLI/CLI.hpp>

#include <span>

namespace oribi::cli {
namespace {

bool is_flag(const CLI::Option& option) { return option.get_items_expected_max() == 0; }

Usage usage_of(const CLI::App& app) {
    Usage usage{app.get_name(), app.get_description(), app.get_footer()};
    for (const CLI::Option* option : app.get_options()) {
        std::vector<std::string> names;
        if (option->get_positional()) names.push_back(option->get_name(true));
        for (const std::string& name : option->get_snames()) names.push_back("-" + name);
        for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
        usage.options.push_back({names, option->get_type_name(), option->get_description(), option->get_required(),
                                 is_flag(*option),
                                 option->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll});
    }
    for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(usage_of(*command));
    return usage;
}

/// How many of a command's words are its own, and where the trailing ones start.
struct Split {
    std::size_t own;
    std::size_t trailing;
};

Split split_trailing(const CLI::App& command, std::span<const char* const> words) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string word = words[index];
        if (word.size() > 1 && word.front() == '-' && word != "--") {
            const CLI::Option* const option = command.get_option_no_throw(word);
            if (option != nullptr && !is_flag(*option)) ++index;
            continue;
        }
        // After `--`, the positional argument is next whatever it looks like.
        const std::size_t own = std::min(index + (word == "--" ? 2 : 1), words.size());
        return {own, own < words.size() && std::string_view{words[own]} == "--" ? own + 1 : own};
    }
    return {words.size(), words.size()};
}

}  // namespace

void assign(std::chrono::nanoseconds& target, std::string_view text) {
    static constexpr Choice<double> units[] = {{"", 1e9},   {"s", 1e9},  {"ms", 1e6},
                                               {"us", 1e3}, {"m", 60e9}, {"h", 3600e9}};
    constexpr double longest = 1e18;  // About 30 years, which a clock can add without overflow.
    double count = 0;
    const char* const end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    for (const auto& [name, nanoseconds] : units)
        if (name == text.substr(end - text.data()) && count > 0)
            return void(
                target = std::chrono::nanoseconds{static_cast<std::int64_t>(std::min(count * nanoseconds, longest))});
    throw std::invalid_argument{"a time such as 500ms, 2s or 1.5m"};
}

void Command::flag(const std::string& name, bool& target, const std::string& help) {
    const auto set = [&target](const std::string& text) {
        const std::string word = CLI::detail::to_lower(text);
        target = word.empty() || word == "true" || word == "yes" || word == "on" || word == "1";
        if (!target && word != "false" && word != "no" && word != "off" && word != "0")
            throw std::invalid_argument{"true or false"};
    };
    for (const std::string& one : app_->add_flag(name, target, help)->get_lnames()) setters_.emplace(one, set);
}

void Command::option(const std::string& name, const std::string& value, const Setter& set, const std::string& help,
                     Count count) {
    const auto set_each = [name, set](const CLI::results_t& texts) {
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
    for (const std::string& one : option->get_lnames()) setters_.emplace(one, set);
}

bool Command::supply(const std::string& name, const std::string& value) const try {
    const auto found = setters_.find(name);
    if (found == setters_.end()) return false;
    const CLI::Option& option = *app_->get_option("--" + name);
    if (option.count() == 0 || option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll)
        found->second(value);
    return true;
} catch (const std::invalid_argument& expected) {
    throw std::invalid_argument{name + ": expected " + expected.what() + ", not '" + value + "'"};
}

void Command::trailing(const std::string& positional, std::vector<std::string>& target, const std::string& help) {
    trailing_ = &target;
    app_->footer("Options come first. Every word after " + positional + " is " + help);
}

CommandLine::CommandLine(const std::string& description, const std::string& version)
    : app_{std::make_unique<CLI::App>(description, "oribi")} {
    app_->set_version_flag("--version", version);
    app_->require_subcommand(0, 1);
}

CommandLine::~CommandLine() = default;

Command& CommandLine::add(const std::string& name, const std::string& help) {
    return commands_.try_emplace(name, *app_->add_subcommand(name, help)).first->second;
}

Usage CommandLine::usage() const { return usage_of(*app_); }

int CommandLine::run(int argc, const char* const* argv) {
    const auto named = argc > 1 ? commands_.find(argv[1]) : commands_.end();
    const Command* command = named != commands_.end() ? &named->second : nullptr;

    // CLI11 would split a word such as `[1,2]`, so it never sees these.
    const char* const* end = argv + argc;
    if (command != nullptr && command->trailing_ != nullptr) {
        const auto [own, trailing] = split_trailing(*command->app_, {argv + 2, end});
        command->trailing_->assign(argv + 2 + trailing, end);
        end = argv + 2 + own;
    }

    try {
        if (argc > 1) app_->parse(static_cast<int>(end - argv), argv);
        if (command == nullptr) throw CLI::RequiredError{"A command"};
    } catch (const CLI::Success& /*help*/) {
        print(app_->get_version_ptr()->count() != 0 ? app_->version() + "\n" : app_->help());
        return exit_success;
    } catch (const CLI::ParseError& error) {
        const std::string name = command != nullptr ? named->first + " " : "";
        throw std::invalid_argument{std::string{error.what()} + " (see `oribi " + name + "--help`)"};
    }
    return command->run_();
}

}  // namespace oribi::cli
