#include "tools/replay/resumption.hpp"

#include "tools/replay/shown_task.hpp"

namespace oribi::replay {
namespace {

using namespace chain;

/// Whether the log has both a block and the one before it, and they do not belong together.
bool is_broken_before(const BlockLog& log, std::uint32_t block) try {
    return block > log.first() && block <= log.last() && log.header_of(block).previous != log.header_of(block - 1).id();
} catch (const InputError&) {
    return false;
}

bool is_damaged(const BlockLog& log, std::uint32_t block) try {
    BlockBatch batch;
    BlockReader{log, block}.read(batch, block);
    return false;
} catch (const std::runtime_error&) {
    return true;
}

}  // namespace

Resumption::Resumption(const ReplayOptions& options, const BlockLog* log, Checkpoints* checkpoints)
    : options_{options}, log_{log}, checkpoints_{checkpoints}, first_{options, log} {
    if (checkpoints != nullptr) entries_ = checkpoints->list();
}

Origin Resumption::find_origin() {
    std::vector<Origin> known;
    for (const Checkpoints::Entry& entry : entries_) {
        if (!entry.origin) continue;
        if (log_ != nullptr && entry.origin->chain_id != log_->oldest().chain_id())
            throw InputError{entry.file.string() + ": it is from another chain than the log"};
        known.push_back(*entry.origin);
    }
    if (first_.is_at_hand() || entries_.empty())
        return first_.identify(known, checkpoints_ != nullptr || options_.slice);

    std::erase_if(known, [&](const Origin& origin) {
        return origin.network != options_.network || (options_.slice && origin.block != options_.slice->start);
    });
    if (std::ranges::any_of(known, [&](const Origin& origin) { return origin.key() != known[0].key(); })) {
        throw InputError{concat(options_.checkpoints.string(),
                                ": its checkpoints came from different snapshots, so give the --snapshot to go on "
                                "with, or remove the others")};
    }
    if (!known.empty()) return known[0];
    // This guess only matters to an output, which must then prove that it starts there.
    const std::uint32_t block = options_.slice ? options_.slice->start : log_ != nullptr ? log_->first() - 1 : 0;
    return {log_ != nullptr ? log_->oldest().chain_id() : Digest{}, options_.network, block, {}, {}, true};
}

std::string Resumption::objection(const Checkpoints::Entry& entry, const Origin& origin,
                                  std::span<Output* const> outputs) {
    if (entry.origin ? entry.origin->key() != origin.key() : entry.block < origin.block)
        return "it came from another state than this replay starts with";
    if (entry.origin && entry.origin->validation < origin.validation)
        return "its blocks had fewer checks than these are to have";
    for (Output* const output : outputs) {
        if (!output->reaches({entry.block, entry.origin ? &entry.marks[output->name()] : nullptr}))
            return concat("what ", output->name(), " asks for was not written up to its block, or has changed since");
    }
    return {};
}

std::unique_ptr<ChainState> Resumption::resume(Origin& origin, std::span<Output* const> outputs) {
    for (const Checkpoints::Entry& entry : entries_) {
        if (entry.block > options_.to.value_or(-1U)) continue;
        const std::string name = entry.file.string();
        if (const std::string cause = objection(entry, origin, outputs); !cause.empty()) {
            options_.log(LogLevel::warning, concat("passing over ", name, ": ", cause));
            continue;
        }
        first_.release();
        std::unique_ptr<ChainState> chain = checkpoints_->resume(
            entry, options_.state_folder, ShownTask{options_.progress, Progress::Task::loading}.report());
        if (!chain) continue;
        check_start(*chain, entry.file, options_, log_);
        origin.is_assumed = !entry.origin || entry.origin->is_assumed;
        if (!entry.origin)
            options_.log(LogLevel::warning, name + " does not say what it came from, and is taken to be this replay's");
        options_.log(LogLevel::info, concat("resuming after block ", entry.block, " from ", name));
        return chain;
    }
    return nullptr;
}

std::unique_ptr<ChainState> Resumption::start_afresh() { return first_.take(); }

std::uint32_t last_sound_block(const Divergence& divergence, const BlockLog& log, const Origin& origin,
                               std::uint32_t confirmed) {
    const std::uint32_t block = divergence.fault.block;
    if (divergence.fault.is_in_signatures() || is_broken_before(log, block + 1) || is_damaged(log, block))
        return block - 1;
    if (is_broken_before(log, block)) return block - 2;
    return origin.is_genesis() ? confirmed : 0;
}

}  // namespace oribi::replay
