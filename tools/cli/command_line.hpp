#pragma once

#include <charconv>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// The part of CLI11 that the commands use. CLI11 is slow to compile, so only command_line.cpp includes it.
namespace CLI {
class App;
}

namespace oribi::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failed = 1;     ///< The guest trapped or the chain diverged.
inline constexpr int exit_bad_input = 2;  ///< Also bad usage, and any exception that leaves a command.

/// Stores the text of an option, or throws `std::invalid_argument` with what was expected.
using Setter = std::function<void(const std::string&)>;

inline void assign(std::string& target, const std::string& text) { target = text; }

inline void assign(std::filesystem::path& target, const std::string& text) {
    if (text.empty()) throw std::invalid_argument{"a path"};
    target = text;
}

void assign(std::chrono::nanoseconds& target, std::string_view text);

template <std::unsigned_integral T>
void assign(T& target, std::string_view text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), target);
    if (error != std::errc{} || end != text.data() + text.size())
        throw std::invalid_argument{"a whole number up to " + std::to_string(std::numeric_limits<T>::max())};
}

template <class T>
void assign(std::optional<T>& target, const std::string& text) {
    assign(target.emplace(), text);
}

template <class T>
void assign(std::vector<T>& target, const std::string& text) {
    assign(target.emplace_back(), text);
}

/// A `Setter` for a string, a path, a time or an unsigned number, or for an optional or a vector of those.
template <class T>
[[nodiscard]] Setter into(T& target) {
    return [&target](const std::string& text) { assign(target, text); };
}

template <class T>
struct Choice {
    std::string_view name;
    T value;
};

/// A subcommand. A name with dashes, such as `-o,--output`, makes an option; one without makes a positional argument.
class Command {
public:
    enum class Count : std::uint8_t { optional, required, any };

    explicit Command(CLI::App& app) noexcept : app_{&app} {}
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;

    void flag(const std::string& name, bool& target, const std::string& help);

    /// `value` names the value in the help text.
    void option(const std::string& name, const std::string& value, const Setter& set, const std::string& help,
                Count count = Count::optional);

    void argument(const std::string& name, const Setter& set, const std::string& help, Count count = Count::required) {
        option(name, "", set, help, count);
    }

    /// For a command with one positional argument, which has this name. Takes every word after it, exactly as it is,
    /// except for one `--` right after it.
    void trailing(const std::string& positional, std::vector<std::string>& target, const std::string& help);

    /// An option whose value is one of some names. `choices` must be static.
    template <class Target, class T, std::size_t size>
    void choice(const std::string& name, Target& target, const Choice<T> (&choices)[size], const std::string& help,
                Count count = Count::optional) {
        std::string names;
        for (const Choice<T>& choice : choices) names.append(names.empty() ? "" : "|").append(choice.name);
        const auto set = [&target, &choices, names](const std::string& text) {
            for (const Choice<T>& choice : choices)
                if (choice.name == text) return void(target = choice.value);
            throw std::invalid_argument{names};
        };
        option(name, names, set, help, count);
    }

    /// Gives an option a value from elsewhere, once the command line has been read. That wins, unless the option may be
    /// repeated. False if there is no such option. A bad value is a `std::invalid_argument`.
    [[nodiscard]] bool supply(const std::string& name, const std::string& value) const;

    /// Makes the options that the command line fills in. If this command is chosen, `run` gets them and returns the
    /// exit status.
    template <class Options>
    [[nodiscard]] Options& runs(int (*run)(const Options&)) {
        const auto options = std::make_shared<Options>();
        runs([options, run] { return run(*options); });
        return *options;
    }

    void runs(std::function<int()> run) { run_ = std::move(run); }

private:
    friend class CommandLine;
    CLI::App* app_;
    std::map<std::string, Setter> setters_;  ///< By each long name.
    std::function<int()> run_;
    std::vector<std::string>* trailing_ = nullptr;
};

/// What the help text says of a command, or of the program.
struct Usage {
    struct Option {
        std::vector<std::string> names;  ///< With their dashes. That of a positional argument is first, and has none.
        std::string value;
        std::string help;
        bool required = false;
        bool flag = false;  ///< It takes no value.
        bool repeats = false;

        [[nodiscard]] bool positional() const noexcept { return !names.front().starts_with('-'); }
    };

    std::string name;
    std::string help;
    std::string footer;
    std::vector<Option> options;
    std::vector<Usage> commands;
};

class CommandLine {
public:
    CommandLine(const std::string& description, const std::string& version);
    ~CommandLine();

    [[nodiscard]] Command& add(const std::string& name, const std::string& help);

    [[nodiscard]] Usage usage() const;

    /// Runs the chosen command, or prints help, and returns the exit status. Bad usage is a `std::invalid_argument`.
    [[nodiscard]] int run(int argc, const char* const* argv);

private:
    std::unique_ptr<CLI::App> app_;
    std::map<std::string, Command> commands_;
};

}  // namespace oribi::cli
