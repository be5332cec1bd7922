#pragma once

#include <oribi/types.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace oribi::fuzz {

using Input = std::vector<std::byte>;

/// A parser under test. `run` catches the errors that the parser documents, so any other exception is a finding.
struct Target {
    std::string_view name;
    std::vector<Input> (*seeds)();
    void (*run)(Bytes input);
};

extern const Target abi_target;
extern const Target baseline_target;
extern const Target block_log_target;
extern const Target cache_entry_target;
extern const Target history_log_target;
extern const Target manifest_target;
extern const Target module_target;
extern const Target peer_message_target;
extern const Target protocol_target;
extern const Target request_target;
extern const Target snapshot_target;
extern const Target state_file_target;

inline void check(bool property) {
    if (!property) std::abort();
}

[[nodiscard]] inline Input input_of(std::string_view text) {
    const Bytes bytes = std::as_bytes(std::span{text});
    return {bytes.begin(), bytes.end()};
}

/// A file in memory that holds `content` until the next call.
[[nodiscard]] std::filesystem::path as_file(Bytes content);

}  // namespace oribi::fuzz
