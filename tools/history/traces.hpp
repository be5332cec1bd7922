#pragma once

#include "support/output_file.hpp"
#include "tools/abi/abi_cache.hpp"
#include "tools/chain/observer.hpp"
#include "tools/chain/state/state.hpp"
#include "tools/history/trace_filter.hpp"

namespace oribi::history {

/// Writes a line of JSON for each transaction.
class JsonTraces {
public:
    JsonTraces(OutputFile output, TraceFilter filter) : file{std::move(output)}, filter_{std::move(filter)} {}

    /// Takes the ABIs from the state before the first block. From then on it follows `setabi` itself, so that it can
    /// run behind the state on another thread.
    void start(const chain::State& state);
    void write(const chain::BlockTraces& traces);

    OutputFile file;
    std::uint32_t checksum = 0;  ///< The CRC-32 of all that is in the file.

private:
    /// False if the filter leaves nothing of it.
    bool write_actions(const chain::TransactionView& transaction, bool has_failed);

    TraceFilter filter_;
    std::unordered_map<antelope::Name, chain::SharedBlob, chain::KeyHash> stored_abis_;
    abi::AbiCache abis_;
    JsonWriter out_;
};

/// A line of JSON for a receipt of a divergence.
[[nodiscard]] std::string describe_receipt(std::uint32_t block, const chain::ActionReceipt& receipt,
                                           const chain::Digest& action_digest);

/// The CRC-32 of so many bytes at the start of a file, or nothing if it is shorter.
[[nodiscard]] std::optional<std::uint32_t> traces_checksum(const std::filesystem::path& file, std::uint64_t size);

/// How many bytes at the start of a file of traces are the whole lines of blocks up to `last`.
[[nodiscard]] std::uint64_t traces_size_up_to(const std::filesystem::path& file, std::uint32_t last);

}  // namespace oribi::history
