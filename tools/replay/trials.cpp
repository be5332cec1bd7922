#include "tools/replay/trials.hpp"

#include "support/input_file.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace oribi::replay {
namespace {

using namespace chain;

Trial trial_of(const Json& object, std::size_t line) {
    const auto expect = [](bool condition, std::string_view what) {
        if (!condition) throw std::invalid_argument{concat("expected ", what)};
    };
    Trial trial{line};
    trial.after_block = parse_number<std::uint32_t>(trimmed(object["after_block"].text)).value_or(0);
    expect(trial.after_block != 0, "a block number in after_block");
    const Json& packed = object["packed_trx"];
    expect(packed.kind == Json::Kind::string, "a string in packed_trx");
    std::string_view hex = trimmed(packed.text);
    if (hex.starts_with("0x")) hex.remove_prefix(2);
    trial.packed.resize(hex.size() / 2);
    expect(parse_hex(hex, trial.packed), "pairs of hex digits in packed_trx");
    return trial;
}

}  // namespace

std::vector<Trial> read_trials(const std::filesystem::path& path) {
    std::vector<Trial> trials;
    try {
        parse_json_lines(read_text(path),
                         [&](const Json& object, std::size_t line) { trials.push_back(trial_of(object, line)); });
    } catch (const std::invalid_argument& error) {
        throw InputError{concat(path.string(), ": ", error.what())};
    }
    std::ranges::sort(trials, {}, [](const Trial& trial) { return std::pair{trial.after_block, trial.line}; });
    return trials;
}

std::string format_outcomes(std::vector<Trial> trials) {
    std::ranges::sort(trials, {}, &Trial::line);
    JsonWriter out;
    for (const Trial& trial : trials)
        out.object([&] { trial.error ? out.add("error", to_string(*trial.error)) : out.add("error", nullptr); })
            .end_line();
    return std::move(out.text);
}

}  // namespace oribi::replay
