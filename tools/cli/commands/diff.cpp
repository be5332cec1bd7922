#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/diff/snapshot_diff.hpp"

#include <spdlog/fmt/fmt.h>

namespace oribi::cli {
namespace {

using diff::SectionDifference;

struct DiffOptions {
    std::filesystem::path first;
    std::filesystem::path second;
    unsigned limit = 5;
    bool json = false;
};

/// Code and ABIs would fill the screen.
Json shortened(Json value) {
    constexpr std::size_t longest = 200;
    if (value.text.size() > longest)
        value.text = fmt::format("{}... ({} characters)", value.text.substr(0, longest), value.text.size());
    for (Json& item : value.items) item = shortened(std::move(item));
    return value;
}

std::string differences_as_text(const std::vector<SectionDifference>& sections) {
    const auto show = [](const Json& row) { return row.kind == Json::Kind::null ? "absent" : dump(shortened(row)); };
    std::string text;
    for (const auto& [section, count, rows] : sections) {
        text += count == 0   ? fmt::format("{}: the same rows, in another order\n", section)
                : count == 1 ? fmt::format("{}: 1 row differs\n", section)
                             : fmt::format("{}: {} rows differ\n", section, count);
        for (const diff::RowDifference& row : rows)
            text += fmt::format("  {}\n    A: {}\n    B: {}\n", row.key, show(row.first), show(row.second));
    }
    return sections.empty() ? "the snapshots hold the same state\n" : text;
}

std::string differences_as_json(const std::vector<SectionDifference>& sections) {
    Json list = Json::array();
    for (const auto& [section, count, rows] : sections) {
        Json shown = Json::array();
        for (const diff::RowDifference& row : rows)
            shown.items.emplace_back(Json::object())
                .add("key", Json::string(row.key))
                .add("a", row.first)
                .add("b", row.second);
        Json& entry = list.items.emplace_back(Json::object());
        entry.add("section", Json::string(std::string{section})).add("count", Json::number(count)).add("rows", shown);
    }
    return dump(Json::object().add("sections", std::move(list))) + '\n';
}

int compare(const DiffOptions& options) {
    const auto first = chain::load_snapshot(options.first);
    const auto second = chain::load_snapshot(options.second);
    const std::vector<SectionDifference> sections = diff::compare_states(*first, *second, options.limit);
    print(options.json ? differences_as_json(sections) : differences_as_text(sections));
    return sections.empty() ? exit_success : exit_failed;
}

}  // namespace

void add_diff_command(CommandLine& command_line) {
    Command& command = command_line.add("diff", "Say where two snapshots differ");
    DiffOptions& options = command.runs(compare);
    command.argument("A", into(options.first), "A snapshot");
    command.argument("B", into(options.second), "Another");
    command.option("--limit", "N", into(options.limit), "Show the first N rows of each section (default: 5)");
    command.flag("--json", options.json, "Print the result as one JSON object");
}

}  // namespace oribi::cli
