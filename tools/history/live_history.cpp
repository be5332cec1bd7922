#include "tools/history/live_history.hpp"

#include "tools/history/entries.hpp"

namespace oribi::history {

using namespace chain;

LiveHistory::LiveHistory(const HistoryOptions& options, Controller& controller, FindBlock find)
    : find_block{std::move(find)},
      chain_id{controller.chain().state.chain_id},
      debug_mode_{options.debug_mode},
      subscription_{controller.watch(*this)},
      heads_{controller.head().id(), controller.committed().id()} {
    for (const Log which : options.logs())
        (logs_.at(static_cast<std::size_t>(which)) = std::make_unique<LiveLog>(options, which))
            ->check_start(heads_.head);
    if (log(Log::traces) != nullptr)
        controller.detail = std::max(controller.detail, debug_mode_ ? Detail::console : Detail::traces);
    if (log(Log::deltas) == nullptr) return;
    deltas_.emplace(controller);
    if (log(Log::deltas)->range().empty()) write_deltas(heads_.head);
}

LiveLog* LiveHistory::log_for(Log which, const Digest& id) {
    LiveLog* const kept = logs_.at(static_cast<std::size_t>(which)).get();
    entry_.truncate(0);
    return kept != nullptr && kept->make_way_for(id, !has_popped_) ? kept : nullptr;
}

void LiveHistory::write_deltas(const Digest& id) {
    LiveLog* const log = log_for(Log::deltas, id);
    if (log != nullptr && log->range().empty())
        return log->append_first(id, [&](const ByteSink& emit) { deltas_->take_whole_state(emit); });
    deltas_->take_changes(entry_);
    if (log != nullptr) log->append(id, entry_.bytes());
}

// The block is sound whatever happens here, so a failure waits for `publish`.
void LiveHistory::on_verified(const BlockTraces& traces, const std::optional<FinalityRecord>& finality,
                              const Digest& action_root) try {
    if (failure_) return;
    const Digest& id = traces.block.id;
    if (deltas_) write_deltas(id);
    if (LiveLog* const log = log_for(Log::traces, id)) {
        pack_traces(entry_, traces, debug_mode_);
        log->append(id, entry_.bytes());
    }
    // A block from before Savanna has no entry, but it may replace one that has.
    if (LiveLog* const log = log_for(Log::finality, id); log != nullptr && finality) {
        pack_finality(entry_, *finality, action_root);
        log->append(id, entry_.bytes());
    }
    has_popped_ = false;
} catch (const std::runtime_error&) {
    failure_ = std::current_exception();
}

void LiveHistory::on_popped(const HeaderState& popped) {
    has_popped_ = true;
    const std::scoped_lock lock{mutex_};
    const std::uint32_t block = popped.number();
    if (Header::number_of(heads_.head) >= block) heads_.head = popped.header().previous;
    if (Header::number_of(heads_.irreversible) >= block) heads_.irreversible = heads_.head;
    for (Cursor* const cursor : cursors_) {
        cursor->saw_pop_ = true;
        if (cursor->next_ == block + 1) cursor->next_ = block;
    }
}

void LiveHistory::publish(const Heads& heads) {
    if (failure_) std::rethrow_exception(failure_);
    const std::scoped_lock lock{mutex_};
    heads_ = heads;
    for (const Cursor* const cursor : cursors_) cursor->wake_();
}

void LiveHistory::sync() {
    for (const std::unique_ptr<LiveLog>& log : logs_)
        if (log) log->sync();
}

LiveHistory::Heads LiveHistory::heads() const {
    const std::scoped_lock lock{mutex_};
    return heads_;
}

LiveHistory::Cursor::Cursor(LiveHistory& history, std::function<void()> wake)
    : history_{history}, wake_{std::move(wake)} {
    const std::scoped_lock lock{history_.mutex_};
    history_.cursors_.push_back(this);
}

LiveHistory::Cursor::~Cursor() {
    const std::scoped_lock lock{history_.mutex_};
    std::erase(history_.cursors_, this);
}

void LiveHistory::Cursor::move_to(std::uint32_t block) {
    const std::scoped_lock lock{history_.mutex_};
    next_ = block;
}

std::pair<std::uint32_t, LiveHistory::Heads> LiveHistory::Cursor::look() {
    const std::scoped_lock lock{history_.mutex_};
    saw_pop_ = false;
    return {next_, history_.heads_};
}

bool LiveHistory::Cursor::advance() {
    const std::scoped_lock lock{history_.mutex_};
    if (!saw_pop_) ++next_;
    return !saw_pop_;
}

}  // namespace oribi::history
