#include "tools/replay/trials.hpp"

#include "support/descriptor.hpp"
#include "tools/abi/json.hpp"
#include "tools/replay/trimmed.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

namespace oribi::replay {
namespace {

using abi::Json;

/// It may be a pipe, so its size is known only at its end.
std::string content_of(const std::filesystem::path& path) {
    constexpr std::size_t max_size = std::size_t{1} << 30;
    const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file) throw std::invalid_argument{std::generic_category().message(errno)};
    std::string content;
    for (std::array<char, 64 * 1024> buffer{}; content.size() <= max_size;) {
        const ssize_t got = ::read(file.get(), buffer.data(), buffer.size());
        if (got == 0) return content;
        if (got < 0 && errno != EINTR) throw std::invalid_argument{std::generic_category().message(errno)};
        if (got > 0) content.append(buffer.data(), static_cast<std::size_t>(got));
    }
    throw std::invalid_argument{"it is over 1 GiB"};
}

Trial trial_of(const Json& object, std::size_t line) {
    const auto expect = [](bool condition, std::string_view what) {
        if (!condition) throw std::invalid_argument{concat("expected ", what)};
    };
    Trial trial{line};
    const std::string_view block = trimmed(object["after_block"].text);
    const auto [end, error] = std::from_chars(block.data(), block.data() + block.size(), trial.after_block);
    expect(error == std::errc{} && end == block.data() + block.size() && trial.after_block != 0,
           "a block number in after_block");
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
        abi::parse_json_lines(content_of(path),
                              [&](const Json& object, std::size_t line) { trials.push_back(trial_of(object, line)); });
    } catch (const std::invalid_argument& error) {
        throw InputError{concat(path.string(), ": ", error.what())};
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
