#pragma once

// The history chain, and what Spring recorded for it.

#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>

namespace oribi::test {

using testing::HasSubstr;

inline constexpr const char* recorded_history = ORIBI_SOURCE_DIR "/tests/data/history";

/// Integrity hashes by block. Each but the last has a snapshot.
inline constexpr std::pair<std::uint32_t, const char*> history_hashes[]{
    {110, "10c4915c4abcc1a9fa1c180f3dd112050de67a3be7dc9ab837d90cd6953be60f"},
    {810, "92724157f10b6bb350945184d7fa0db23febc1d79690667ca402666a988bfd1a"},
    {989, "c7e091b2a26fd079cd94bda0f3655676a694cc796aeab4e319dd321ac2dbd5dc"},
    {1040, "a410d7498b81d5c2d1af8ed3388096ff71c034a5c44630fc77b5eecc6108ddbe"},
    {1082, "70c17f74c212ec655c63d9f20bbf979146a6fe75c3e4ff411d3406a26c7304f0"},
};

inline std::string history_hash(std::uint32_t block) {
    return std::map<std::uint32_t, std::string>{std::begin(history_hashes), std::end(history_hashes)}.at(block);
}

inline std::string history_snapshot(std::uint32_t block) {
    return std::string{recorded_history} + "/snapshot-" + std::to_string(block) + ".bin.gz";
}

inline ProgramResult interpret(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"replay", "--json", "--engine", "interpreter"});
    return run_oribi(arguments);
}

/// The integrity hash at the end of a replay, or else all that it printed.
inline std::string hash_after(std::vector<std::string> arguments) {
    arguments.emplace_back("--integrity-hash");
    const ProgramResult result = interpret(std::move(arguments));
    const std::string key = R"("integrity_hash":")";
    return result.status == 0 ? result.out.substr(result.out.find(key) + key.size(), 64)
                              : testing::PrintToString(result);
}

}  // namespace oribi::test
