// Versions 1 to 3 of `state.bin` are the magic string, the version, the records below and the SHA-256 of all that.
// Version 1 lacks the network. Version 3 is for a chain that came from a snapshot, and has its protocol in place of the
// network. None has a header state, so one is made up from the number and the slot of the last block.

#include "tools/abi/abi_def.hpp"
#include "tools/abi/genesis_json.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/devnode/state_file.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

struct OriginRecord {
    Digest block_id;
    Era era;
    Schedule producers;
};

struct HeadRecord {
    std::uint32_t block;
    BlockSlot slot;
    std::map<Name, std::string> abis;  ///< As their files had them. They hid those that accounts had stored.
};

struct AccountRecord {
    Name name;
    BlockSlot created;
    bool privileged;
    std::uint64_t ram_usage;
    std::uint64_t code_sequence;
    ResourceLimits limits;
    Bytes code;
    Bytes abi;
};

struct PermissionRecord {
    PermissionLevel level;
    Name parent;
    Time last_used;
    Authority authority;
};

struct TableRecord {
    TableName name;
    Name payer;
};

// Counts have 64 bits.
template <class Record>
void read_each(Reader& in, const auto& use) {
    for (auto left = unpacked<std::uint64_t>(in); left != 0; --left) use(unpacked<Record>(in));
}

void load_table(Reader& in, Tables& tables, const TableRecord& record) {
    require(tables.find_table(record.name) == TableHandle::none, ErrorCode::assert_exception, "a table is repeated");
    const TableHandle table = tables.create_table(record.name, record.payer);
    Blob value;
    for (std::size_t kind = 0; kind < index_kinds; ++kind) {
        const auto index = static_cast<Index>(kind);
        read_each<std::pair<std::uint64_t, Name>>(in, [&](const auto& key_and_payer) {
            antelope::unpack_stored(in, value);
            require(index == Index::primary || value.size() == key_size(index), ErrorCode::assert_exception,
                    "a key has the wrong size");
            const RowHandle row = tables.insert(table, index, {key_and_payer.first, key_and_payer.second, value});
            require(row != RowHandle::none, ErrorCode::assert_exception, "a row is repeated");
        });
    }
}

void load_protocol(Reader& in, State& state) {
    for (const Activation& activation : unpacked<std::vector<Activation>>(in)) {
        const FeatureInfo* feature = find_feature(activation.digest);
        if (feature == nullptr) fail(ErrorCode::assert_exception, "it has an unknown protocol feature");
        state.activate(*feature, activation.block);
    }
    unpack(in, state.whitelist, state.chain_id);
}

void load_records(Reader& in, State& state, std::uint32_t block) {
    read_each<AccountRecord>(in, [&](const AccountRecord& record) {
        Account& account = state.create_account(record.name, record.created);
        account.privileged = record.privileged;
        account.ram_usage = record.ram_usage;
        account.code_sequence = record.code_sequence;
        state.set_limits(account, record.limits);
        account.abi = SharedBlob{record.abi};
        state.set_code(account, sha256(record.code), record.code, block);
    });
    read_each<PermissionRecord>(in, [&](const PermissionRecord& record) {
        require(state.find_permission(record.level) == nullptr, ErrorCode::assert_exception,
                "a permission is repeated");
        const Permission* parent =
            record.parent == Name{} ? nullptr : &state.permission({record.level.actor, record.parent});
        state.create_permission(record.level, parent, record.authority, record.last_used);
    });
    read_each<std::pair<LinkKey, Name>>(in, [&](const auto& link) {
        require(!state.links.contains(link.first), ErrorCode::assert_exception, "a link is repeated");
        state.add_link(link.first, link.second);
    });
    read_each<TableRecord>(in, [&](const TableRecord& record) { load_table(in, state.tables, record); });
}

/// Stores the ABIs that were kept beside the state.
void store_abis(State& state, const HeadRecord& head) try {
    for (const auto& [name, text] : head.abis) {
        Account& account = state.account(name);
        account.ram_usage += change_abi(state, account, abi::abi_def_bytes(text));
    }
} catch (const std::invalid_argument& error) {
    fail(ErrorCode::assert_exception, "an ABI cannot be read: ", error.what());
}

SharedHeaderState made_up_head(const HeadRecord& head, Schedule producers, FeatureSet features) {
    LegacyState legacy{.number = head.block,
                       .proposed_irreversible = head.block - 1,
                       .irreversible = head.block - 1,
                       .active = std::move(producers),
                       .earlier_ids = {head.block - 1, std::vector<Digest>(std::popcount(head.block - 1))},
                       .header = {.slot = head.slot}};
    const std::uint32_t parent = __builtin_bswap32(head.block - 1);
    std::memcpy(legacy.header.previous.data(), &parent, sizeof parent);
    legacy.id = legacy.header.id();
    for (const Producer& producer : legacy.active.producers)
        legacy.implied_irreversible[producer.name] = legacy.irreversible;
    return HeaderState::of(std::move(legacy), {}, features);
}

}  // namespace

SavedChain migrate_state_file(Bytes file, std::uint32_t version) {
    constexpr ErrorCode bad = ErrorCode::assert_exception;
    Reader in{file.first(file.size() - std::min(file.size(), sizeof(Digest)))};
    require(std::ranges::equal(sha256(in.rest()), file.subspan(in.rest().size())), bad, "it is damaged");
    in.take(state_file_magic.size() + sizeof version);

    SavedChain saved{.chain = std::make_unique<ChainState>(), .is_outdated = true};
    State& state = saved.chain->state;
    const Genesis genesis = abi::default_genesis();
    Schedule producers = LegacyState::first(genesis).active;
    if (version == 3) {
        auto origin = unpacked<OriginRecord>(in);
        load_protocol(in, state);
        saved.fork = {origin.block_id, state.chain_id};
        if (!origin.producers.producers.empty()) producers = std::move(origin.producers);
    } else {
        const Network network = version == 1 ? Network::antelope : unpacked<Network>(in);
        require(network <= Network::wax, bad, "it is of an unknown network");
        for (const FeatureInfo& feature : all_features()) state.activate(feature, 1);
        state.allow_imports(std::nullopt);
        state.allow_imports(network);
        state.chain_id = hash_of(genesis);
    }
    const auto head = unpacked<HeadRecord>(in);
    require(head.block != 0 && head.block + 1 != 0, bad, "its block number is out of range");
    unpack(in, state.parameters);
    load_records(in, state, head.block);
    store_abis(state, head);
    for (const Name name : {active_permission, major_permission, minor_permission})
        (void)state.permission({producers_account, name});
    saved.chain->head = made_up_head(head, std::move(producers), state.features);
    // This also sums the accounts' limits, and sets the chain's own from its parameters.
    state.finish_block(head.block, head.slot, saved.chain->head->id());
    return saved;
}

}  // namespace oribi::devnode
