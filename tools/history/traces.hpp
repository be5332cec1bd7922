#pragma once

#include "support/output_file.hpp"
#include "tools/chain/observer.hpp"

#include <filesystem>

namespace oribi::history {

/// Writes a line of JSON for each transaction, and describes the receipts of a divergence in the same form.
class JsonTraces : public chain::Observer {
public:
    void on_traces(const chain::BlockTraces& traces) override;
    void on_suspect(chain::Divergence& divergence, std::uint32_t block, const chain::ActionReceipt& receipt,
                    const chain::Digest& action_digest) override;

    std::optional<OutputFile> file;  ///< It is open whenever a log is detailed.

private:
    std::string json_;
};

/// How many bytes at the start of a file of traces are the whole lines of blocks up to `last`.
[[nodiscard]] std::uint64_t traces_size_up_to(const std::filesystem::path& file, std::uint32_t last);

}  // namespace oribi::history
