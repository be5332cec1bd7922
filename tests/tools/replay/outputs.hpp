#pragma once

// For tests of what replays leave behind.

#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

namespace oribi::test {

using antelope::literals::operator""_n;

using Files = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

/// None if there is no such folder.
inline Files files_in(const std::filesystem::path& folder) {
    Files files;
    if (!exists(folder)) return files;
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{folder})
        files[relative(file, folder)] = is_directory(file) ? "" : read_text(file);
    return files;
}

/// Each file's name and a hash, which makes a readable failure.
inline Files digests_in(const std::filesystem::path& folder) {
    Files files = files_in(folder);
    for (auto& [name, content] : files)
        content = antelope::to_hex(antelope::sha256(std::as_bytes(std::span{content}))).substr(0, 8);
    return files;
}

/// Runs `oribi` through a line of shell, in which it is "$@".
inline ProgramResult run_under(const std::string& shell, const Words& words) {
    return run_program(Words{"/bin/sh", "-c", shell, "sh", oribi_path()} + words);
}

enum class Flaw : std::uint8_t {
    none,
    hidden,     ///< No block ever shows it.
    diverging,  ///< Block 128 shows it.
};

/// Writes the recorded chain's snapshot of block 110.
inline std::string write_snapshot_110(const std::filesystem::path& path, Flaw flaw) {
    const std::unique_ptr<chain::ChainState> chain = chain::load_snapshot(history_snapshot(110));
    chain::Account& account = chain->state.account("bob"_n);
    if (flaw == Flaw::hidden) ++account.created;
    if (flaw == Flaw::diverging) ++account.recv_sequence;
    DraftFile file{path};
    write_snapshot(*chain, file);
    file.commit_unsynced();
    return path;
}

/// The entries of a state-history log, with their framing, read without the code under test.
inline Words entries_of(std::string_view log) {
    constexpr std::size_t size_offset = 40, framing = 56;
    Words entries;
    for (std::uint64_t size = 0; log.size() >= framing; log.remove_prefix(size + framing)) {
        std::memcpy(&size, &log[size_offset], sizeof size);
        if (size > log.size() - framing) break;
        entries.emplace_back(log.substr(0, size + framing));
    }
    return entries;
}

inline std::uint32_t block_of(const std::string& entry) {
    std::uint32_t block = 0;
    for (const char byte : entry.substr(8, 4)) block = block << 8 | static_cast<std::uint8_t>(byte);
    return block;
}

}  // namespace oribi::test
