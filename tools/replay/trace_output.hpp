#pragma once

#include "tools/history/traces.hpp"
#include "tools/replay/output.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// The file of `--traces`, from block `first` on.
class TraceOutput final : public Output {
public:
    TraceOutput(const ReplayOptions& options, std::uint32_t first, std::optional<history::JsonTraces>& writer);

    [[nodiscard]] std::string_view name() const override { return "--traces"; }
    [[nodiscard]] bool reaches(const Point& point) override;
    void open(const chain::ChainState& chain, bool is_resumed) override;
    [[nodiscard]] Json mark(std::uint32_t block) override;
    void finish() override;
    void abandon(std::uint32_t sound, std::uint32_t checkpoint) override;

private:
    /// The start of a file.
    struct Kept {
        std::filesystem::path file;
        std::uint64_t size = 0;
        std::uint32_t checksum = 0;
    };

    /// What decides which lines there are.
    [[nodiscard]] std::string selection() const;
    [[nodiscard]] bool reaches_without_mark(std::uint32_t block);

    const ReplayOptions& options_;
    std::uint32_t first_;
    std::optional<history::JsonTraces>& writer_;
    bool is_stream_;  ///< What was written cannot be read or taken back.
    std::filesystem::path file_;
    Kept kept_;
};

}  // namespace oribi::replay
