// A state file is a magic string, a version, the records below and the SHA-256 of all that. The records are the format:
// changing one, or a struct in one, takes a new version. Version 1 lacks the network. Version 3 is only for a
// chain that came from a snapshot, and has its protocol in place of the network.

#include "tools/devnode/state_file.hpp"

namespace oribi::node {
namespace {

using namespace chain;

constexpr std::string_view magic = "oribi state\n";
constexpr std::uint32_t plain_version = 2;
constexpr std::uint32_t version = 3;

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

// Counts have 64 bits, since a list of the chain's own format holds only a million entries.
void pack_size(Writer& out, std::uint64_t size) { pack(out, size); }

template <class Record>
void read_each(Reader& in, const auto& use) {
    for (auto left = unpacked<std::uint64_t>(in); left != 0; --left) use(unpacked<Record>(in));
}

void save_permissions(Writer& out, const State& state) {
    // In order of creation a parent comes before its children.
    pack_size(out, state.permissions().size());
    for (const auto* entry : in_creation_order(state.permissions())) {
        const Permission& p = *entry->second;
        pack(out, PermissionRecord{p.level, p.parent_name(), p.last_used, p.authority});
    }
    pack_size(out, state.links.size());
    for (const auto& [key, link] : state.links) pack(out, key, link->permission);
}

void load_table(Reader& in, Tables& tables, const TableRecord& record) {
    require(tables.find_table(record.name) == TableHandle::none, ErrorCode::assert_exception, "a table is repeated");
    const TableHandle table = tables.create_table(record.name, record.payer);
    Blob value;
    for (std::size_t kind = 0; kind < index_kinds; ++kind) {
        const auto index = static_cast<Index>(kind);
        read_each<std::pair<std::uint64_t, Name>>(in, [&](const auto& key_and_payer) {
            unpack_stored(in, value);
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

void load_records(Reader& in, State& state, ChainExtras& extras) {
    unpack(in, extras.block, extras.slot, extras.abis, state.parameters);
    read_each<AccountRecord>(in, [&](const AccountRecord& record) {
        Account& account = state.create_account(record.name, record.created);
        account.privileged = record.privileged;
        account.ram_usage = record.ram_usage;
        account.code_sequence = record.code_sequence;
        account.limits = record.limits;
        account.abi.assign(record.abi.begin(), record.abi.end());
        state.set_code(account, sha256(record.code), record.code, extras.block);
    });
    read_each<PermissionRecord>(in, [&](const PermissionRecord& record) {
        require(state.find_permission(record.level) == nullptr, ErrorCode::assert_exception,
                "a permission is repeated");
        Permission* parent = record.parent == Name{} ? nullptr : &state.permission({record.level.actor, record.parent});
        state.create_permission(record.level, parent, record.authority, record.last_used);
    });
    read_each<std::pair<LinkKey, Name>>(in, [&](const auto& link) {
        require(!state.links.contains(link.first), ErrorCode::assert_exception, "a link is repeated");
        state.add_link(link.first, link.second);
    });
    read_each<TableRecord>(in, [&](const TableRecord& record) { load_table(in, state.tables, record); });
}

}  // namespace

void activate_all_features(State& state) {
    for (const FeatureInfo& feature : all_features()) state.activate(feature, 1);
}

Blob save_state(const State& state, const ChainExtras& extras) {
    Writer out;
    pack(out, Verbatim{std::as_bytes(std::span{magic})});
    if (extras.origin)
        pack(out, version, *extras.origin, state.activations, state.whitelist, state.chain_id);
    else
        pack(out, plain_version, state.allows_imports(Network::wax) ? Network::wax : Network::antelope);
    pack(out, extras.block, extras.slot, extras.abis, state.parameters);
    pack_size(out, state.accounts().size());
    for (const Account& a : state.accounts())
        pack(out, AccountRecord{a.name, a.created, a.privileged, a.ram_usage, a.code_sequence, a.latest_limits(),
                                a.code ? Bytes{a.code->wasm} : Bytes{}, a.abi});
    save_permissions(out, state);
    pack_size(out, state.tables.table_count());
    state.tables.for_each_table([&](TableHandle table, const TableInfo& info) {
        pack(out, TableRecord{info.name, info.payer});
        for (std::size_t kind = 0; kind < index_kinds; ++kind) {
            pack_size(out, state.tables.count_rows(table, static_cast<Index>(kind)));
            state.tables.for_each_row(table, static_cast<Index>(kind), [&](const Row& row) { pack(out, row); });
        }
    });
    pack(out, sha256(out.bytes));
    return std::move(out.bytes);
}

ChainExtras load_state(Bytes file, State& state) try {
    constexpr ErrorCode bad = ErrorCode::assert_exception;
    Reader in{file.first(file.size() - std::min(file.size(), sizeof(Digest)))};
    const Bytes content = in.rest();
    require(std::ranges::equal(in.take(magic.size()), std::as_bytes(std::span{magic})), bad, "it is not a state file");
    const auto found = unpacked<std::uint32_t>(in);
    require(found >= 1 && found <= version, bad, "it has version ", found, ", and this Oribi reads 1 to ", version);
    require(std::ranges::equal(sha256(content), file.subspan(content.size())), bad, "it is damaged");
    ChainExtras extras;
    if (found > plain_version) {
        extras.origin = unpacked<Origin>(in);
        load_protocol(in, state);
    } else {
        const Network network = found == 1 ? Network::antelope : unpacked<Network>(in);
        require(network <= Network::wax, bad, "it is of an unknown network");
        activate_all_features(state);
        state.allow_imports(std::nullopt);
        state.allow_imports(network);
    }
    load_records(in, state, extras);
    return extras;
} catch (const Error& error) {
    throw std::invalid_argument{concat("cannot load the state: ", error.what())};
}

}  // namespace oribi::node
