#include "tools/devnode/chain_folder.hpp"

#include "support/record.hpp"
#include "support/temporary_folder.hpp"
#include "tools/abi/genesis_json.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/chain/start.hpp"
#include "tools/devnode/boot.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
namespace fs = std::filesystem;

fs::path state_in(const fs::path& folder) { return folder / "state.bin"; }
/// The record says that a development chain wrote the log, and with which options it began.
fs::path record_in(const fs::path& folder) { return folder / "local-chain.json"; }
fs::path impersonated_in(const fs::path& folder) { return folder / "impersonated.json"; }

/// Block 1 follows from the genesis.
std::uint32_t first_made(const BlockLog& log) { return std::max(log.first(), 2U); }

/// Whether a log holds a chain's head, or starts right after it.
bool continues(const BlockLog& log, const ChainState& chain) {
    const std::uint32_t head = chain.block();
    if (head + 1 < log.first() || head > log.last()) return false;
    if (log.first() > log.last()) return true;
    return (head < log.first() ? log.header_of(head + 1).previous : log.header_of(head).id()) == chain.head->id();
}

/// A folder of the first form has no record. There a chain begins with its boot transaction, and a fork with a block
/// that has no transaction and confirms nothing or has no signature.
bool is_of_the_first_form(const BlockLog& log) {
    if (first_made(log) > log.last()) return true;
    BlockBatch batch;
    BlockReader{log, first_made(log)}.read(batch, first_made(log));
    const Block& block = batch.blocks.at(0);
    if (log.oldest().genesis())
        return batch.transactions.size() == 1 && is_boot_transaction(batch.transactions[0].input.view);
    const bool is_signed = to_bytes(block.signature) != to_bytes(Signature{});
    return batch.transactions.empty() && block.header.confirmed == 0 && is_signed != block.header.proper();
}

}  // namespace

bool ChainFolder::has_chain(const fs::path& folder) {
    std::error_code absent;
    return exists(state_in(folder), absent) || exists(BlockStore::log_in(folder), absent);
}

ChainFolder::ChainFolder(const ChainOptions& options, Use use) : options_{options}, settings_{options} {
    if (options.snapshot && (options.key || options.genesis || options.no_features))
        throw std::invalid_argument{
            "--key, --genesis-json and --no-features are for a new chain, and a fork keeps what it has; to act without "
            "its keys, use --impersonate"};
    std::optional<SavedChain> saved;
    if (const std::optional<fs::path>& folder = options.folder) {
        if (use == Use::read && !has_chain(*folder))
            throw InputError{folder->string() + ": there is no chain in this folder"};
        if (exists(*folder / "blocks" / "reversible") || exists(*folder / "state" / "shared_memory.bin"))
            throw InputError{folder->string() +
                             ": it is a folder of nodeos, and was not written by a local chain; fork a snapshot of "
                             "that node instead"};
        lock(use);
        if (exists(state_in(*folder))) saved = load_state_file(state_in(*folder));
        if (exists(BlockStore::log_in(*folder))) log_.emplace(BlockStore::log_in(*folder));
    }
    if (saved && log_ && !continues(*log_, *saved->chain)) {
        options.log(LogLevel::warning,
                    options.folder->string() +
                        " holds two chains: serve uses the one in blocks/, and push and table the one in state.bin");
        use == Use::serve ? saved.reset() : log_.reset();
    }
    if (log_) read_record();
    choose_first_state(std::move(saved));
    // An earlier chain may have left it in the folder.
    if (is_new_ && options.folder) remove(impersonated_in(*options.folder));
    if (fork_) first_->state.chain_id = options.keeps_chain_id ? fork_->chain_id : fork_->own_chain_id();
    if (use == Use::serve) first_->state.index_for_queries();
}

// Pushes take turns, so that none is lost. A server keeps the log's folder for as long as it runs.
void ChainFolder::lock(Use use) {
    if (use == Use::read) return;
    const fs::path& folder = *options_.folder;
    const fs::path blocks = BlockStore::log_in(folder).parent_path();
    turn_.emplace(folder, FolderLock::Wait::forever);
    if ((use == Use::serve || exists(blocks)) && !log_lock_.emplace(blocks, FolderLock::Wait::briefly))
        throw InputError{folder.string() + ": another process is using it"};
    remove_abandoned_drafts(state_in(folder));
    if (use == Use::serve) turn_.reset();
}

void ChainFolder::read_record() {
    const Json record = oribi::read_record(record_in(*options_.folder));
    has_record_ = record.kind != Json::Kind::null;
    const bool is_ours = has_record_ ? first_made(*log_) > log_->last() ||
                                           log_->header_of(first_made(*log_)).slot == number_in(record["first_slot"])
                                     : is_of_the_first_form(*log_);
    if (!is_ours) log_->reject("it was not written by a local chain; fork a snapshot of that chain instead");
    if (!has_record_) return;
    if (record["wax"].text == "true") settings_.network = Network::wax;
    settings_.no_features = record["no_features"].text == "true";
    const std::optional<Blob> key = abi::encode_builtin("public_key", record["key"].text);
    settings_.key = key ? std::optional{from_bytes<PublicKey>(*key)} : std::nullopt;
}

void ChainFolder::choose_first_state(std::optional<SavedChain> saved) {
    const std::string other_snapshot =
        "this chain was not started from that snapshot; use a new folder for one that is";
    if (saved) {
        first_ = std::move(saved->chain);
        fork_ = saved->fork;
        has_outdated_state_ = saved->is_outdated;
        if (options_.snapshot && (!fork_ || fork_->block_id != load_snapshot(*options_.snapshot)->head->id()))
            throw std::invalid_argument{other_snapshot};
    } else if (options_.snapshot) {
        first_ = load_snapshot(*options_.snapshot);
        fork_ = {first_->head->id(), first_->state.chain_id};
        if (log_ && (log_->first() != first_->block() + 1 || log_->oldest().chain_id() != fork_->chain_id ||
                     !continues(*log_, *first_)))
            throw std::invalid_argument{other_snapshot};
    } else if (log_) {
        genesis_ = log_->oldest().genesis();
        if (!genesis_)
            log_->reject("it is the log of a fork, and needs the snapshot or the state.bin that it started from");
        first_ = start_from_genesis(*log_, settings_.network, {});
    } else {
        is_new_ = true;
        genesis_ = options_.genesis ? abi::read_genesis(*options_.genesis) : genesis_before(options_.time);
        first_ = ChainState::at(*genesis_, options_.network);
    }
}

void ChainFolder::check_options(const State& state) const {
    const auto refuse = [](std::string_view option) {
        throw std::invalid_argument{
            concat("this chain was not started ", option, "; use a new folder for one that is")};
    };
    if (!state.allows_imports(options_.network)) refuse("as WAX");
    if (options_.keeps_chain_id && !fork_) throw std::invalid_argument{"--keep-chain-id is for a fork"};
    if (is_new_) return;
    if (options_.genesis && hash_of(abi::read_genesis(*options_.genesis)) != state.chain_id)
        refuse("with that --genesis-json");
    if (options_.no_features && !(has_record_ && settings_.no_features)) refuse("with --no-features");
    if (!options_.key || (has_record_ && settings_.key == options_.key)) return;
    if (std::ranges::count(state.permission({system_account, owner_permission}).authority.keys, *options_.key,
                           &KeyWeight::key) == 0)
        refuse("with that --key");
}

void ChainFolder::set_aside_torn_end() const {
    const LogFile& file = log_->newest();
    if (!file.torn()) return;
    Blob rest(file.size() - file.end());
    file.read(file.end(), rest);
    DraftFile aside{fs::path{file.path()} += concat(".damaged-", to_hex(sha256(rest)).substr(0, 8))};
    aside.append(rest);
    aside.commit();
    options_.log(LogLevel::warning, concat(file.path().string(), ": it is torn or damaged after block ", file.last(),
                                           ", so the chain goes on from there; the ", rest.size(),
                                           " bytes that followed are now in ", aside.path().string()));
}

BlockLogWriter ChainFolder::start_log(const fs::path& file, const ChainState& chain) const {
    // A fork's log names the real chain, so that a replay can take it with the snapshot.
    return genesis_ ? BlockLogWriter::create(file, *genesis_)
                    : BlockLogWriter::create(file, chain.block() + 1, fork_ ? fork_->chain_id : chain.state.chain_id);
}

BlockStore ChainFolder::open_store(const ChainState& chain, BlockSlot next_slot) {
    if (!options_.folder) {
        const TemporaryFolder scratch;
        return {start_log(scratch.path() / "blocks.log", chain), std::nullopt};
    }
    const fs::path& folder = *options_.folder;
    // A later release need not make up the same header state, and the log will follow this one.
    if (has_outdated_state_) save_state(chain);
    if (!log_ || first_made(*log_) > log_->last()) {
        Json record = Json::object();
        const auto flag = [](bool value) { return Json{Json::Kind::boolean, value ? "true" : "false"}; };
        record.add("first_slot", Json::number(next_slot))
            .add("wax", flag(settings_.network == Network::wax))
            .add("no_features", flag(settings_.no_features));
        if (settings_.key) record.add("key", abi::as("public_key", *settings_.key));
        write_record(record_in(folder), std::move(record));
    }
    if (!log_) return {start_log(BlockStore::log_in(folder), chain), folder};
    set_aside_torn_end();
    BlockLogWriter writer{BlockStore::log_in(folder)};
    if (writer.last() == 0) writer = start_log(BlockStore::log_in(folder), chain);
    return {std::move(writer), folder};
}

std::set<Name> ChainFolder::read_impersonated() const {
    if (!options_.folder) return {};
    const fs::path file = impersonated_in(*options_.folder);
    const Json record = oribi::read_record(file);
    std::set<Name> accounts;
    for (const Json& account : record["accounts"].items) {
        const std::optional<Name> name = antelope::parse_name(account.text);
        if (!name) throw InputError{concat(file.string(), ": '", account.text, "' is not a name")};
        accounts.insert(*name);
    }
    return accounts;
}

void ChainFolder::write_impersonated(const std::set<Name>& accounts) const {
    if (!options_.folder) return;
    Json list{.kind = Json::Kind::array};
    for (const Name account : accounts) list.items.push_back(Json::string(to_string(account)));
    write_record(impersonated_in(*options_.folder), Json::object().add("accounts", std::move(list)));
}

void ChainFolder::save_state(const ChainState& chain) const {
    save_state_file(state_in(options_.folder.value()), chain, fork_);
}

}  // namespace oribi::devnode
