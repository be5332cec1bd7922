#pragma once

#include <oribi/antelope/digest.hpp>
#include <oribi/engine.hpp>

namespace oribi::replay {

struct ReplayOptions {
    std::filesystem::path blocks;             ///< A block log or its directory.
    std::optional<std::uint32_t> to;          ///< The last block to apply.
    std::optional<std::uint32_t> from;        ///< The first block to report.
    std::optional<std::uint32_t> time_after;  ///< The last block before the clock starts.
    std::filesystem::path traces;             ///< Where to write them, if anywhere.
    std::filesystem::path trials;             ///< Transactions to try on top of their blocks.
    std::filesystem::path trial_results;
    LogSink log;
    std::optional<bool> threaded;  ///< By default, whenever there is a second core.
};

struct ReplayResult {
    std::uint32_t head = 0;
    antelope::Digest head_id{};
    std::uint32_t confirmed = 0;  ///< No header vouches yet for the actions of the blocks after this one.
    std::uint64_t actions = 0;    ///< Deliveries in the timed blocks.
    double seconds = 0;
    std::uint64_t interpreted_actions = 0;  ///< In the reported blocks.
};

/// Applies a block log and checks each block against its header. Throws `Divergence` or `InputError`.
[[nodiscard]] ReplayResult replay(const Engine& engine, const ReplayOptions& options);

}  // namespace oribi::replay
