#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/chain/state/genesis.hpp"
#include "tools/diff/section_forms.hpp"

namespace oribi::diff {
namespace {

using namespace chain;
using namespace test;
using testing::AllOf;

class snapshots : public testing::Test {
protected:
    std::string save(const char* name) {
        DraftFile file{folder / name};
        write_snapshot(*chain, file);
        file.commit_unsynced();
        return folder / name;
    }

    TempDir folder;
    std::unique_ptr<ChainState> chain = load_snapshot(history_snapshot(110));
    State& state = chain->state;
};

TEST_F(snapshots, the_same_state_in_another_wrapping_is_no_difference) {
    const ProgramResult result = run_oribi({"diff", history_snapshot(110), save("plain")});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(run_oribi({"diff", history_snapshot(110), folder.write("bad", "bad")}).status, 2);
}

TEST_F(snapshots, it_names_the_section_the_account_and_the_field) {
    const std::uint64_t before = state.account(system_account).ram_usage++;
    const ProgramResult result = run_oribi({"diff", history_snapshot(110), save("b")});
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.out, concat("eosio::chain::resource_limits::resource_usage_object: 1 row differs\n  eosio\n",
                                 "    A: {\"ram_usage\":", before, "}\n    B: {\"ram_usage\":", before + 1, "}\n"));
}

TEST_F(snapshots, rows_are_decoded_with_the_abi_of_their_contract) {
    using Fields = std::map<std::string, std::string>;
    const std::string none;
    const std::array<std::byte, 3> empty_lists{};
    state.account(system_account).abi = to_bytes(std::string{"eosio::abi/1.0"}, Fields{}, VarUint{1},
                                                 std::string{"pot"}, none, Fields{{"coins", "uint8"}}, VarUint{0},
                                                 VarUint{1}, "pots"_n, empty_lists, std::string{"pot"}, empty_lists);
    const TableHandle table = state.tables.create_table({system_account, "bob"_n, "pots"_n}, system_account);
    const RowHandle row = state.tables.insert(table, Index::primary, {7, system_account, to_bytes(std::uint8_t{1})});
    const std::string first = save("a");
    state.tables.update(table, Index::primary, row, system_account, to_bytes(std::uint8_t{2}));
    state.tables.insert(table, Index::idx64, {8, system_account, to_bytes(std::uint64_t{3})});
    EXPECT_THAT(run_oribi({"diff", first, save("b")}).out,
                AllOf(HasSubstr("key_value_object: 1 row differs\n  eosio bob pots 7\n    A: {\"value\":{\"coins\":1}"),
                      HasSubstr("index64_object: 1 row differs\n  eosio bob pots 8\n    A: absent"),
                      HasSubstr("table_id_object: 1 row differs\n  eosio bob pots\n    A: {\"count\":1}")));
}

TEST_F(snapshots, another_order_of_creation_is_a_difference) {
    const LinkKey keys[] = {{system_account, "a"_n}, {system_account, "b"_n}};
    for (const LinkKey& key : keys) state.add_link(key, active_permission);
    const std::string first = save("a");
    state.remove_link(keys[0]);
    state.add_link(keys[0], active_permission);
    EXPECT_EQ(run_oribi({"diff", first, save("b"), "--json"}).out,
              R"({"sections":[{"section":"eosio::chain::permission_link_object","count":0,"rows":[]}]})"
              "\n");
}

TEST_F(snapshots, the_form_of_each_section_fits_its_rows) {
    state.owe_ram(system_account, 5);
    state.add_deferred({});
    state.add_link({system_account}, active_permission);
    state.tables.create_table({}, system_account);
    const abi::Abi abi = snapshot_abi();
    for (int number = 0; number <= static_cast<int>(layout::Section::usage_config); ++number) {
        const std::string_view type = form_of(layout::Section(number)).type;
        if (type.empty()) continue;
        Blob last;
        for_each_row(*chain, layout::Section(number), [&](Bytes row) { last.assign(row.begin(), row.end()); });
        const Blob again = abi.encode(type, abi.decode(type, last), "row");
        // What is left is the kind of virtual machine.
        EXPECT_LE(last.size() - again.size(), sizeof(layout::VirtualMachine)) << type;
    }
}

}  // namespace
}  // namespace oribi::diff
