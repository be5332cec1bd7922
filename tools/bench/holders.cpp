// Makes a chain of token transfers whose state is far larger than the CPU's caches.

#include "support/input_file.hpp"
#include "support/json_writer.hpp"
#include "tools/bench/chain_maker.hpp"
#include "tools/bench/maker_main.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

namespace {

using namespace oribi;
using namespace oribi::chain;

constexpr const char* usage = R"(usage: oribi-bench-holders DIR HOLDERS TOKEN.wasm
Writes snapshot.bin, in which that many accounts each hold some of a token, a blocks.log of 100,000 transfers between
random ones, and expected.json. The contract must have the tables and the `transfer` of eosio.token.
)";

constexpr Name token = "eosio.token"_n;
constexpr std::uint64_t symbol_code = 'S' | 'Y' << 8 | 'S' << 16;
constexpr std::uint64_t symbol = symbol_code << 8 | 4;
constexpr std::uint64_t balance = 1'000'000;
constexpr std::uint32_t transfers_per_block = 250, warm_up_blocks = 20, timed_blocks = 400;

/// Twelve characters. An odd factor scatters the names and keeps them apart.
Name holder(std::uint64_t number) { return Name{(number + 1) * 0x9e37'79b9'7f4a'7c15 << 4}; }

void create_account(State& state, Name name) {
    PublicKey key;
    std::ranges::copy(hash_of(name), key.point.begin() + 1);
    const Authority authority{.threshold = 1, .keys = {{key, 1}}};
    state.create_account(name, 0).ram_usage = account_bytes + 2 * permission_bytes(authority);
    Permission& owner = state.create_permission({name, owner_permission}, nullptr, authority, first_slot_time);
    state.create_permission({name, active_permission}, &owner, authority, first_slot_time);
}

void populate(State& state, std::uint64_t holders, Bytes wasm) {
    const auto store = [&](Name scope, Name table, Name payer, const Blob& value) {
        state.tables.insert(state.tables.create_table({token, scope, table}, payer), Index::primary,
                            {symbol_code, payer, value});
    };
    for (const FeatureInfo& feature : all_features())
        if (feature.feature != Feature::savanna) state.activate(feature, 1);
    create_account(state, token);
    state.set_code(state.account(token), sha256(wasm), wasm, 1);
    store(Name{symbol_code}, "stat"_n, token, to_bytes(holders * balance, symbol, holders * balance, symbol, token));
    for (std::uint64_t number = 0; number < holders; ++number) {
        create_account(state, holder(number));
        store(holder(number), "accounts"_n, holder(number), to_bytes(balance, symbol));
    }
}

void make(int argc, char** argv) {
    if (argc != 4) throw std::invalid_argument{"three arguments"};
    const std::filesystem::path folder = argv[1];
    std::uint64_t holders = 0;
    cli::assign(holders, argv[2]);
    if (holders < 2) throw std::invalid_argument{"at least two holders"};
    const Blob wasm = read_file(argv[3]);

    create_directories(folder);
    ChainMaker maker{Engine{}, folder / "blocks.log", {.key = development_key()}, [&](State& state) {
                         populate(state, holders, wasm);
                     }};
    maker.finish_block();
    DraftFile snapshot{folder / "snapshot.bin"};
    write_snapshot(maker.chain(), snapshot);
    snapshot.commit();

    std::mt19937_64 random{holders};
    for (std::uint32_t block = 0; block < warm_up_blocks + timed_blocks; ++block) {
        for (std::uint32_t i = 0; i < transfers_per_block; ++i) {
            const std::uint64_t from = random() % holders, to = (from + 1 + random() % (holders - 1)) % holders;
            const PermissionLevel signer{holder(from), active_permission};
            maker.push({token,
                        "transfer"_n,
                        {&signer, 1},
                        to_bytes(holder(from), holder(to), std::uint64_t{1}, symbol, std::string{"thanks"})});
        }
        maker.finish_block();
    }
    // Each transfer notifies both sides, and each block has its onblock.
    const std::uint32_t head = maker.chain().block();
    OutputFile expected{folder / "expected.json"};
    expected.append(json_object([&](JsonWriter& out) {
                        out.add("head", head).add("integrity_hash", integrity_hash(maker.chain()));
                        out.add("timed_after_block", head - timed_blocks)
                            .add("timed_actions", timed_blocks * (3 * transfers_per_block + 1));
                    }) +
                    '\n');
    expected.flush();
}

}  // namespace

int main(int argc, char** argv) {
    return bench::maker_main(usage, [&] { make(argc, argv); });
}
