#include "tools/replay/history_output.hpp"

namespace oribi::replay {
namespace {

using namespace chain;
using history::BlockRange;

/// A replay from another snapshot has another folder, and so leaves alone what a checkpoint relies on.
std::string pending_name_for(const ReplayOptions& options, const Origin& origin, BlockRange range) {
    if (options.slice) return pending_name({options.slice->start, options.to.value_or(0)});
    const std::string start = to_hex(sha256(std::as_bytes(std::span<const char>{origin.key()}))).substr(0, 8);
    return concat("pending-", range.start + 1, options.checkpoints.empty() ? "" : '-' + start);
}

}  // namespace

std::string pending_name(BlockRange slice) { return concat("slice-", slice.start, "-", slice.end); }

HistoryOutput::HistoryOutput(const ReplayOptions& options, const Origin& origin, BlockRange range,
                             const BlockLog& blocks, std::optional<history::StateHistory>& writer)
    : options_{options},
      origin_{origin},
      range_{range},
      blocks_{blocks},
      writer_{writer},
      folder_{options.history, options.slice ? options.slice->whole : range, options.log},
      pending_{options.history, pending_name_for(options, origin, range), origin.key()} {
    if (!options.slice) folder_.check(blocks);
}

bool HistoryOutput::reaches(const Point& point) {
    const BlockRange written{range_.start, point.block};
    if (written.empty()) return true;
    const FolderLock lock{options_.history.folder, FolderLock::Wait::forever};
    if (point.mark != nullptr) return pending_.has(*point.mark, written);
    return point.block <= blocks_.last() && pending_.reaches(written, blocks_.header_of(point.block).proper());
}

void HistoryOutput::open(const ChainState& chain, bool /*is_resumed*/) {
    history::Opening opening;
    if (chain.block() > range_.start)
        opening.resumed_after = chain.block();
    else if (!options_.slice || options_.slice->start == options_.slice->whole.start)
        opening.with_whole_state = folder_.opens_with_state();
    writer_.emplace(pending_, blocks_, opening, options_.helpers());
}

Json HistoryOutput::mark(std::uint32_t block) {
    writer_->sync();
    const FolderLock lock{options_.history.folder, FolderLock::Wait::forever};
    return pending_.mark({range_.start, block});
}

void HistoryOutput::finish() {
    writer_->sync();
    if (!options_.slice) {
        pending_.complete(origin_.to_json());
        if (!folder_.publish(pending_, range_, origin_.is_genesis(), &blocks_))
            throw InputError{options_.history.folder.string() +
                             ": the logs changed while the replay ran; run it again"};
    }
    // The writer holds the lock on the pending folder, which keeps other replays from taking it for abandoned.
    writer_.reset();
    if (!options_.slice) folder_.join();
}

void HistoryOutput::abandon(std::uint32_t /*sound*/, std::uint32_t checkpoint) {
    if (!writer_) return;
    writer_.reset();
    checkpoint > range_.start ? pending_.begin(checkpoint) : pending_.discard();
}

}  // namespace oribi::replay
