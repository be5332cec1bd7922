#include "tools/chain/snapshot/snapshot.hpp"

#include "tests/support/gzip.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/snapshot/layout.hpp"

#include <zstd.h>

#include <random>

namespace oribi::chain {
namespace {

using namespace test;
using layout::Section;

std::string text_of(const auto&... values) {
    const Blob bytes = to_bytes(values...);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string zstd(std::string_view plain) {
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
    return packed;
}

std::string section(std::string_view name, std::uint64_t rows, const std::string& content) {
    return text_of(std::uint64_t{8 + name.size() + 1 + content.size()}, rows) + std::string{name} + '\0' + content;
}

class snapshot : public testing::Test {
protected:
    std::string load(std::string_view content) try {
        return to_hex(integrity_hash(*load_snapshot(folder.write("snapshot", content))));
    } catch (const InputError& error) {
        return error.what();
    }

    /// Where a section starts, and its length.
    [[nodiscard]] std::pair<std::size_t, std::size_t> find(Section wanted) const {
        const std::size_t start = plain.find(std::string{layout::name_of(wanted)} + '\0') - 16;
        return {start, 8 + from_bytes<std::uint64_t>(std::as_bytes(std::span{plain}).subspan(start))};
    }

    void replace(Section old, const std::string& with) { plain.replace(find(old).first, find(old).second, with); }
    void replace_row(Section old, const std::string& row) { replace(old, section(layout::name_of(old), 1, row)); }

    TempDir folder;
    std::string plain = read_gzip(history_snapshot(110));
};

TEST_F(snapshot, ours_is_springs_byte_for_byte_and_either_leads_to_the_last_hash) {
    for (const std::uint32_t block : {110, 810, 989, 1040}) {
        EXPECT_EQ(hash_after({recorded_history, "--to", std::to_string(block), "--write-snapshot", folder / "ours"}),
                  history_hash(block));
        EXPECT_TRUE(read_text(folder / "ours") == read_gzip(history_snapshot(block))) << block;
        EXPECT_EQ(hash_after({recorded_history, "--snapshot", history_snapshot(block)}), history_hash(1082));
    }
}

TEST_F(snapshot, one_from_any_block_of_the_transition_leads_to_the_last_hash) {
    std::string from = history_snapshot(810);
    bool had_legacy_state = true;
    for (std::uint32_t block = 811; block < 864; block += block < 850 ? 13 : 1) {
        const std::string to = folder / std::to_string(block);
        ASSERT_EQ(
            interpret({recorded_history, "--snapshot", from, "--to", std::to_string(block), "--write-snapshot", to})
                .status,
            0);
        from = to;
        // A running node has dropped its legacy state by the end of the block before the first proper one.
        const HeaderState head = *load_snapshot(to)->head;
        EXPECT_EQ(had_legacy_state, !head.header().proper()) << block;
        had_legacy_state = head.legacy.has_value();
    }
    EXPECT_FALSE(had_legacy_state);
    EXPECT_EQ(hash_after({recorded_history, "--snapshot", from}), history_hash(1082));
}

TEST_F(snapshot, what_a_contract_stores_may_be_larger_than_any_action) {
    const std::unique_ptr<ChainState> chain = ChainState::at({});
    const Blob large(antelope::max_string_size + 1, std::byte{7});
    Tables& tables = chain->state.tables;
    tables.insert(tables.create_table({system_account}, system_account), Index::primary, {1, system_account, large});
    chain->state.add_deferred({.packed = large});
    DraftFile file{folder / "large"};
    const Digest hash = write_snapshot(*chain, file);
    file.commit();
    EXPECT_EQ(integrity_hash(*load_snapshot(folder / "large")), hash);
}

TEST_F(snapshot, it_keeps_the_imports_of_wax_and_cannot_be_given_them) {
    const std::string wax = folder / "wax";
    const std::string last = hash_after({recorded_history, "--chain", "wax"});
    EXPECT_NE(last, history_hash(1082));
    ASSERT_EQ(interpret({recorded_history, "--chain", "wax", "--to", "110", "--write-snapshot", wax}).status, 0);
    EXPECT_EQ(hash_after({recorded_history, "--snapshot", wax}), last);
    EXPECT_EQ(hash_after({recorded_history, "--snapshot", wax, "--chain", "wax"}), last);
    EXPECT_THAT(hash_after({recorded_history, "--snapshot", history_snapshot(110), "--chain", "wax"}),
                HasSubstr("not of a WAX chain"));
}

TEST_F(snapshot, compression_is_known_by_content_and_may_come_in_several_frames) {
    EXPECT_EQ(load(plain), history_hash(110));
    EXPECT_EQ(load(zstd(plain)), history_hash(110));
    EXPECT_EQ(load(zstd(plain.substr(0, 1000)) + zstd(plain.substr(1000))), history_hash(110));
    for (std::string packed : {zstd(plain), read_text(history_snapshot(110))}) {
        packed.pop_back();
        EXPECT_THAT(load(packed), HasSubstr("ends too early"));
    }
}

TEST_F(snapshot, it_may_be_among_the_files_of_a_tar_archive_and_in_any_compression) {
    const auto packed_by = [&](const std::string& shell) {
        const ProgramResult result = run_program({"/bin/sh", "-c", "cd \"$0\" && " + shell, folder.path()});
        EXPECT_EQ(result.status, 0) << result;
        return result.out;
    };
    create_directories(folder / "in");
    folder.write("in/._state.bin", "what macOS adds");
    folder.write("in/state.bin", plain);
    folder.write("README", "");
    for (const char* shell :
         {"tar -c README in", "tar -cz in README", "tar -cjS in", "bzip2 -c in/state.bin", "xz -0c in/state.bin"})
        EXPECT_EQ(load(packed_by(shell)), history_hash(110)) << shell;
    EXPECT_THAT(load(packed_by("tar -cz README")), HasSubstr("no file in this tar archive is a snapshot"));
    EXPECT_THAT(load(packed_by("cp in/state.bin other && tar -c in other")), HasSubstr("more than one snapshot"));

    for (std::string gzip : {packed_by("tar -cz in"), read_text(history_snapshot(110))}) {
        gzip[gzip.size() - 5] ^= 1;
        EXPECT_THAT(load(gzip), HasSubstr("wrong checksum"));
    }
}

TEST_F(snapshot, a_packed_block_log_is_named_as_such) {
    const std::string log =
        folder.write("blocks.log.zst", zstd(read_text(std::string{recorded_history} + "/blocks.log")));
    for (const std::string& path : {log, folder.path().string()})
        EXPECT_THAT(hash_after({path}), testing::AllOf(HasSubstr("blocks.log.zst"), HasSubstr("compressed with zstd")));
}

TEST_F(snapshot, version_6_keeps_rows_with_their_tables) {
    const auto chain = load_snapshot(history_snapshot(810));
    plain = read_gzip(history_snapshot(810));
    const State& state = chain->state;
    std::string tables;
    std::uint64_t rows = 0;
    state.tables.for_each_table([&](TableHandle table, const TableInfo& info) {
        tables += text_of(info);
        rows += 1 + index_kinds + info.rows;
        for (std::size_t kind = 0; kind < index_kinds; ++kind) {
            tables += text_of(VarUint{static_cast<std::uint32_t>(state.tables.count_rows(table, Index(kind)))});
            state.tables.for_each_row(table, Index(kind), [&](const Row& row) {
                tables += kind == 0 ? text_of(row) : text_of(row.primary, row.payer, Verbatim{row.value});
            });
        }
    });
    ASSERT_GT(rows, 0U);
    const Parameters& p = state.parameters;
    replace_row(Section::header, text_of(6));
    replace_row(Section::block_state, text_of(*chain->head->legacy));
    replace_row(Section::properties,
                text_of(state.proposal, p.config, p.max_action_return_value_size, state.chain_id, 0, 0, 0, p.wasm));
    for (std::size_t kind = 0; kind < index_kinds; ++kind) replace(layout::rows_of(Index(kind)), "");
    replace(Section::tables, "");
    plain.insert(find(Section::permissions).first, section("contract_tables", rows, tables));

    DraftFile file{folder / "ours"};
    const Digest hash = write_snapshot(*chain, file, {}, SnapshotVersion::leap);
    file.commit();
    EXPECT_TRUE(read_text(folder / "ours") == plain);
    EXPECT_EQ(integrity_hash(*chain, {}, SnapshotVersion::leap), hash);
    EXPECT_NE(to_hex(hash), history_hash(810));

    plain.insert(find(Section::permissions).first, section("eosio::chain::kv_object", 0, ""));
    EXPECT_EQ(load(plain), history_hash(810));
}

TEST_F(snapshot, version_6_cannot_hold_a_state_under_savanna) {
    EXPECT_TRUE(fits(*load_snapshot(history_snapshot(810)), SnapshotVersion::leap));
    const auto chain = load_snapshot(history_snapshot(989));
    EXPECT_TRUE(fits(*chain, SnapshotVersion::spring));
    EXPECT_FALSE(fits(*chain, SnapshotVersion::leap));
    EXPECT_THAT([&] { (void)integrity_hash(*chain, {}, SnapshotVersion::leap); },
                testing::ThrowsMessage<InputError>(HasSubstr("before Savanna")));
}

TEST_F(snapshot, what_is_wrong_is_named) {
    EXPECT_THAT(load("{\"json\": 1}"), HasSubstr("not a binary snapshot"));
    EXPECT_THAT(load(plain.substr(0, 100'000)), HasSubstr("block_summary_object: the file ends too early"));
    EXPECT_THAT(load(plain + 'x'), HasSubstr("more after its end"));
    replace(Section::links, "");
    EXPECT_THAT(load(plain), HasSubstr("lacks the section eosio::chain::permission_link_object"));
    replace_row(Section::header, text_of(7));
    EXPECT_THAT(load(plain), HasSubstr("its version is 7"));
}

TEST_F(snapshot, a_permission_is_known_to_the_rows_after_it_at_any_distance) {
    const auto row = [](std::uint64_t name, std::uint64_t parent) {
        return text_of(layout::PermissionRow{.parent = Name{parent}, .level = {system_account, Name{name}}});
    };
    const auto load_rows = [&](std::uint64_t count, const std::string& rows) {
        replace(Section::permissions, section(layout::name_of(Section::permissions), count, rows));
        return load(plain);
    };
    std::string rows = text_of(layout::PermissionRow{});
    for (std::uint64_t last = 1; last < 40; ++last) {
        rows += row(last, last - 1);
        EXPECT_THAT(load_rows(last + 1, rows), testing::MatchesRegex("[0-9a-f]{64}"));
        EXPECT_THAT(load_rows(last + 2, rows + row(1, 0)), HasSubstr("is repeated"));
    }
}

TEST_F(snapshot, a_small_file_cannot_inflate_without_end) {
    std::string bomb = zstd(plain.substr(0, 8) + text_of(std::uint64_t{1} << 60, std::uint64_t{0}) + "unknown");
    const std::string zeros = zstd(std::string(1 << 24, '\0'));
    for (int i = 0; i < 1000; ++i) bomb += zeros;
    EXPECT_THAT(load(bomb), HasSubstr("inflates to over 200 times its size"));
}

TEST_F(snapshot, random_damage_is_refused_or_changes_the_hash) {
    plain = read_gzip(history_snapshot(989));
    const auto [ids, ids_size] = find(Section::block_ids);
    std::mt19937 random{6};
    for (int round = 0; round < 60; ++round) {
        std::size_t place = random() % (round % 2 == 0 ? 2000 : plain.size() - ids_size);
        if (place >= ids) place += ids_size;
        std::string damaged = plain;
        damaged[place] = static_cast<char>(~damaged[place]);
        EXPECT_NE(load(damaged), history_hash(989)) << place;
    }
}

TEST_F(snapshot, a_bad_place_to_write_is_refused_before_the_replay) {
    const std::string input = folder.write("input", plain);
    for (const std::string& output : {input, (folder / "no/folder").string(), (folder / "a.zst").string()})
        EXPECT_EQ(interpret({recorded_history, "--snapshot", input, "--write-snapshot", output}).status, 2) << output;
    EXPECT_TRUE(read_text(input) == plain);
}

TEST_F(snapshot, the_options_and_log_lines_of_nodeos_work) {
    const ProgramResult result =
        interpret({"--blocks-dir", recorded_history, "--snapshot", history_snapshot(110), "--terminate-at-block", "810",
                   "--integrity-hash-on-start", "--integrity-hash-on-stop"});
    EXPECT_EQ(result.err,
              concat("oribi: info: block 110: chain database started with hash: ", history_hash(110),
                     "\noribi: info: block 810: chain database stopped with hash: ", history_hash(810), "\n"));
}

}  // namespace
}  // namespace oribi::chain
