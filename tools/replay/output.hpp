#pragma once

#include "support/json.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::replay {

/// Something that a replay writes block by block, and that a later replay may carry on. All follow one rule. A
/// checkpoint holds a *mark* of each, and is only resumed if each still has what was marked. What an earlier replay
/// finished is replaced only once this one has passed, and nothing is kept that a wrong state may have given.
class Output {
public:
    /// A checkpoint, as one output sees it.
    struct Point {
        std::uint32_t block = 0;
        /// Null if the checkpoint has no record. A null value if its replay did not write this output.
        const Json* mark = nullptr;
    };

    Output() = default;
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    virtual ~Output() = default;

    /// The option that asks for it, which is also the key of its mark.
    [[nodiscard]] virtual std::string_view name() const = 0;
    /// Whether it can be carried on from there. It changes no file.
    [[nodiscard]] virtual bool reaches(const Point& point) = 0;
    /// If the chain `is_resumed`, it is at the point that `reaches` was last asked about.
    virtual void open(const chain::ChainState& chain, bool is_resumed) = 0;
    /// Waits until all up to this block is on the disk.
    [[nodiscard]] virtual Json mark(std::uint32_t block) = 0;
    /// The replay has passed.
    virtual void finish() = 0;
    /// The replay has failed, and what follows block `sound` may be wrong. The latest checkpoint that is left is of
    /// block `checkpoint`, or that is 0.
    virtual void abandon(std::uint32_t sound, std::uint32_t checkpoint) = 0;
};

/// Where a file is written while it must not yet replace that of an earlier replay.
[[nodiscard]] inline std::filesystem::path partial(std::filesystem::path file) { return file += ".partial"; }

}  // namespace oribi::replay
