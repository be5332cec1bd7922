#include "tools/follower/data_folder.hpp"

#include "support/file_users.hpp"
#include "support/record.hpp"
#include "tools/abi/genesis_json.hpp"
#include "tools/chain/start.hpp"

namespace oribi::follower {
namespace {

using namespace chain;
namespace fs = std::filesystem;

/// It says how much of the log is known to be on the disk.
fs::path record_in(const fs::path& folder) { return folder / "follower.json"; }

/// Nothing if the log cannot tell.
std::optional<Digest> id_by(const BlockLog& log, std::uint32_t block) {
    if (block >= log.first() && block <= log.last()) return log.header_of(block).id();
    if (block + 1 == log.first() && block < log.last()) return log.header_of(block + 1).previous;
    return std::nullopt;
}

}  // namespace

DataFolder::DataFolder(const FollowOptions& options)
    : options_{options},
      log_file_{options.folder / options.blocks_folder / "blocks.log"},
      lock_{log_file_.parent_path(), FolderLock::Wait::briefly} {
    if (!lock_) throw InputError{options.folder.string() + ": another process is using it"};
    refuse_other_nodes();
    if (!options.genesis.empty()) genesis_ = abi::read_genesis(options.genesis);
    open_log();
    checkpoints_.emplace(options.folder / "checkpoints", options.log);
    if (inherited_) first_ = from_checkpoint();
    if (!first_) first_ = from_the_start();
    check_options();
    const Digest& chain_id = first_->state.chain_id;
    checkpoints_->origin = {.chain_id = chain_id};
    // No checkpoint that is ahead of the log may be taken for the latest.
    checkpoint_block_ = checkpoints_->remove_after(first_->block());

    if (std::error_code absent;
        exists(log_file_) && file_size(log_file_, absent) != 0 && (!inherited_ || inherited_->newest().last() != 0))
        writer_.emplace(log_file_);
    else if (const std::optional<Genesis> genesis = inherited_ ? inherited_->oldest().genesis() : genesis_;
             genesis && first_->block() == 1 && (!inherited_ || inherited_->last() == 0))
        writer_ = BlockLogWriter::create(log_file_, *genesis);
    else
        writer_ = BlockLogWriter::create(log_file_, (inherited_ ? inherited_->last() : first_->block()) + 1, chain_id);
    inherited_.emplace(log_file_.parent_path(), options.log_folders);
    sync();
    plan_checkpoint({});
}

void DataFolder::refuse_other_nodes() const {
    const std::string name = options_.folder.string();
    if (is_locked(options_.folder / "state" / "shared_memory.bin") || is_being_written(log_file_))
        throw InputError{name + ": a running nodeos is using it; stop that first, or give Oribi a folder of its own"};
    if (exists(options_.folder / "local-chain.json") || exists(options_.folder / "state.bin"))
        throw InputError{name + ": it holds a development chain"};
}

void DataFolder::open_log() {
    const fs::path folder = log_file_.parent_path();
    const auto is_log = [](const fs::directory_entry& file) {
        return file.path().extension() == ".log" && file.file_size() != 0;
    };
    for (const fs::path& place : {folder, folder / options_.log_folders.retained.value_or("retained")}) {
        if (!exists(place) || std::ranges::none_of(fs::directory_iterator{place}, is_log)) continue;
        cut_unsynced_damage();
        inherited_.emplace(folder, options_.log_folders);
        return;
    }
}

// After a power cut, any of the blocks that had not been synced may be missing or half there. The peers have them.
void DataFolder::cut_unsynced_damage() {
    const Json record = read_record(record_in(options_.folder));
    const std::uint64_t synced_bytes = number_in(record["synced_bytes"]);
    const auto synced_block = static_cast<std::uint32_t>(number_in(record["synced_block"]));
    if (synced_bytes == 0 || !exists(log_file_) || file_size(log_file_) <= synced_bytes) return;
    try {
        const BlockLog log{log_file_};
        // A node has split the log since, so the record is of another file.
        if (log.first() != number_in(record["first_block"])) return;
        BlockBatch batch;
        for (BlockReader reader{log, synced_block + 1}; reader.position.block <= log.last();)
            reader.read(batch, log.last());
    } catch (const std::system_error&) {
        throw;
    } catch (const std::runtime_error& error) {
        if (const LogFile head{log_file_}; head.first() != number_in(record["first_block"])) throw;
        options_.log(LogLevel::warning,
                     concat(error.what(), "; the blocks after ", synced_block, " are fetched again"));
        resize_file(log_file_, synced_bytes);
    }
}

std::unique_ptr<ChainState> DataFolder::from_checkpoint() {
    for (const Checkpoints::Entry& entry : checkpoints_->list()) {
        if (entry.block > inherited_->last() || entry.block + 1 < inherited_->first()) continue;
        std::unique_ptr<ChainState> chain = checkpoints_->resume(entry, options_.state_folder);
        if (!chain || chain->state.chain_id != inherited_->oldest().chain_id() ||
            id_by(*inherited_, entry.block).value_or(chain->head->id()) != chain->head->id())
            continue;
        options_.log(LogLevel::info, concat("going on from the checkpoint of block ", entry.block,
                                            options_.snapshot.empty() ? "" : ", so the snapshot is not read"));
        return chain;
    }
    return nullptr;
}

std::unique_ptr<ChainState> DataFolder::from_the_start() {
    if (!options_.snapshot.empty()) {
        std::unique_ptr<ChainState> chain = load_snapshot(options_.snapshot, options_.state_folder);
        if (inherited_) check_continuity(*chain, options_.snapshot, *inherited_);
        return chain;
    }
    if (inherited_) return start_from_genesis(*inherited_, options_.network, options_.state_folder);
    if (!genesis_)
        throw InputError{options_.folder.string() +
                         ": it has no block log, so --genesis-json or --snapshot must say where the chain starts"};
    return ChainState::at(*genesis_, options_.network, options_.state_folder);
}

void DataFolder::check_options() const {
    const State& state = first_->state;
    if (genesis_ && hash_of(*genesis_) != state.chain_id)
        throw InputError{
            concat(options_.genesis.string(), ": it is not the genesis of the chain in ", options_.folder.string())};
    if (!state.allows_imports(options_.network))
        throw InputError{options_.folder.string() + ": its chain was not started as WAX"};
}

Blob DataFolder::find(std::uint32_t block) const {
    if (block >= writer_->first() || block < inherited_->first()) return writer_->find(block);
    BlockBatch batch;
    BlockReader{*inherited_, block}.read(batch, block);
    return block_bytes(batch.blocks.at(0), batch.transactions);
}

void DataFolder::sync() {
    writer_->sync();
    write_record(record_in(options_.folder), Json::object()
                                                 .add("first_block", Json::number(writer_->first()))
                                                 .add("synced_block", Json::number(writer_->last()))
                                                 .add("synced_bytes", Json::number(writer_->size())));
}

void DataFolder::plan_checkpoint(Clock::duration cost) {
    next_checkpoint_ = Clock::now() + options_.checkpoint_interval.value_or(
                                          std::max<Clock::duration>(std::chrono::minutes{5}, 10 * cost));
}

bool DataFolder::wants_checkpoint() {
    if (checkpoints_->saving() && checkpoints_->should_finish()) {
        checkpoints_->finish_saving();
        plan_checkpoint(Clock::now() - checkpoint_start_);
    }
    return !checkpoints_->saving() && Clock::now() >= next_checkpoint_ && checkpoint_block_ <= last_block();
}

// Writing one removes all but the one before it, whose block must therefore be on the disk.
void DataFolder::start_checkpoint(const ChainState& chain) {
    checkpoint_start_ = Clock::now();
    if (chain.block() != checkpoint_block_) {
        sync();
        checkpoints_->start_saving(chain);
        checkpoint_block_ = chain.block();
    }
    plan_checkpoint(Clock::now() - checkpoint_start_);
}

void DataFolder::forget_checkpoints_from(std::uint32_t block) {
    if (checkpoint_block_ >= block) checkpoint_block_ = checkpoints_->remove_after(block - 1);
}

void DataFolder::close(const ChainState& chain) {
    sync();
    checkpoints_->save(chain);
}

}  // namespace oribi::follower
