#include "tools/replay/trials.hpp"

#include "tools/chain/input_file.hpp"

#include <nlohmann/json.hpp>

namespace oribi::replay {
namespace {

Trial parse_trial(const InputFile& file, std::size_t line, std::string_view text) {
    const auto expect = [&](bool condition, std::string_view what) {
        if (!condition) file.reject(concat("line ", line, ": expected ", what));
    };
    const nlohmann::json object = nlohmann::json::parse(text, nullptr, false);
    expect(object.is_object(), "a JSON object");
    const auto block = object.find("after_block");
    const auto packed = object.find("packed_trx");
    expect(block != object.end() && block->is_number_unsigned() && *block >= 1 &&
               *block <= std::numeric_limits<std::uint32_t>::max(),
           "a block number in after_block");
    expect(packed != object.end() && packed->is_string(), "a string in packed_trx");
    const auto& hex = packed->get_ref<const std::string&>();
    Trial trial{line, block->get<std::uint32_t>(), Blob(hex.size() / 2)};
    expect(parse_hex(hex, trial.packed), "pairs of hex digits in packed_trx");
    return trial;
}

}  // namespace

std::vector<Trial> read_trials(const std::filesystem::path& path) {
    const InputFile file{path};
    const std::string content = file.text();
    std::vector<Trial> trials;
    std::string_view rest = content;
    for (std::size_t line = 1; !rest.empty(); ++line) {
        const std::string_view text = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(rest.size(), text.size() + 1));
        if (text.find_first_not_of(" \t\r") != std::string_view::npos) trials.push_back(parse_trial(file, line, text));
    }
    std::ranges::sort(trials, {}, [](const Trial& trial) { return std::pair{trial.after_block, trial.line}; });
    return trials;
}

std::string format_outcomes(std::vector<Trial> trials) {
    std::ranges::sort(trials, {}, &Trial::line);
    std::string lines;
    for (const Trial& trial : trials)
        lines += concat(R"({"error":)", trial.error ? concat("\"", to_string(*trial.error), "\"") : "null", "}\n");
    return lines;
}

}  // namespace oribi::replay
