#include "tools/cli/node_config.hpp"

#include "support/input_error.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"
#include "tools/cli/console.hpp"

#include <set>
#include <sstream>

namespace oribi::cli {
namespace {

/// Some of nodeos's settings have another form here.
bool supply_setting(const Command& command, const std::string& key, const std::string& value) {
    if (key == "http-validate-host") return (value != "false" && value != "0") || command.supply("http-alias", "*");
    if (key == "read-mode" && value == "speculative") return command.supply(key, "head");
    // For nodeos, an empty address turns an endpoint off.
    if (value.empty() && (key.ends_with("-address") || key.ends_with("-endpoint"))) return false;
    // nodeos's `state-dir` is where it keeps its own state, and Oribi's would page that of a large chain.
    return key != "config" && key != "state-dir" && command.supply(key, value);
}

}  // namespace

void apply_node_config(const Command& command, const std::filesystem::path& file) {
    std::istringstream lines{std::string{without_byte_order_mark(read_text(file))}};
    std::set<std::string> ignored;
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
        const std::string_view setting = trimmed(std::string_view{line}.substr(0, line.find('#')));
        if (setting.empty()) continue;
        try {
            const std::size_t equals = setting.find('=');
            // The line is not shown, since it may hold a private key.
            if (equals == std::string_view::npos || line.find('\0') != std::string::npos)
                throw std::invalid_argument{"expected NAME = VALUE, in UTF-8"};
            const std::string key{trimmed(setting.substr(0, equals))};
            std::string_view value = trimmed(setting.substr(equals + 1));
            if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"'))
                value = value.substr(1, value.size() - 2);
            if (!supply_setting(command, key, std::string{value})) ignored.insert(key);
        } catch (const std::invalid_argument& error) {
            throw InputError{file.string() + ": line " + std::to_string(number) + ": " + error.what()};
        }
    }
    std::string names;
    for (const std::string& key : ignored) names += (names.empty() ? "" : ", ") + key;
    if (!names.empty()) log(LogLevel::info, file.string() + ": these settings are ignored: " + names);
}

}  // namespace oribi::cli
