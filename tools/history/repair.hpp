#pragma once

#include "tools/history/comparison.hpp"

namespace oribi::history {

/// What is wrong in a log, by the entries that a replay has pending for it. It throws `InputError` and
/// `std::system_error`.
class Repair {
public:
    /// Compares the two, and changes nothing.
    Repair(LogSeries published, LogSeries pending);

    /// The blocks with this finding, such as `blocks 5, 9 to 12`. Empty if there is none.
    [[nodiscard]] std::string blocks_with(Finding finding) const;
    /// The blocks that the log lacks before its last one, in the same form.
    [[nodiscard]] std::string missing_blocks() const;
    /// The log would lose the whole state that opens it, and still lack the blocks before that.
    [[nodiscard]] bool needs_earlier_blocks() const;

    /// Replaces each file that has a fault by a copy without it. A good entry is never in only a file that is written.
    void apply();

    LogSeries published;
    LogSeries pending;

private:
    struct Fault {
        BlockRange blocks;
        Finding finding;
    };

    void note(std::uint32_t block, Finding finding);
    void rewrite(LogPart& part, const SeriesReader& ours) const;

    std::vector<Fault> faults_;  ///< Ascending.
};

}  // namespace oribi::history
