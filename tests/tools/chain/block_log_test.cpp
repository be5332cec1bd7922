// The history chain, rewritten into the forms in which operators hold a log.

#include "tools/chain/blocks/block_log.hpp"

#include "tests/tools/chain/recorded.hpp"
#include "tools/bench/chain_maker.hpp"

namespace oribi::chain {
namespace {

using namespace test;

constexpr std::uint32_t head = 1082;

class block_log : public testing::Test {
protected:
    struct Files {
        Blob log;
        Blob index;
    };

    [[nodiscard]] Files rewrite(std::uint32_t first, std::uint32_t last, std::uint32_t version = 3) const {
        Writer log;
        Writer index;
        pack(log, version);
        if (version != 1) pack(log, first);
        version < 3 || first == 1 ? pack(log, *original.genesis()) : pack(log, original.chain_id());
        if (version != 1) pack(log, std::int64_t{-1});
        Reader in{Bytes{std::as_bytes(std::span{content})}.subspan(original.locate(first))};
        for (BlockBatch batch; first <= last; ++first) {
            const std::byte* start = in.position();
            (void)BlockDecoder::split(in, batch);
            const std::uint64_t offset = log.bytes.size();
            pack(log, Verbatim{in.since(start)}, offset);
            pack(index, offset);
            in.take(sizeof offset);
        }
        return {log.bytes, index.bytes};
    }

    void write_part(const std::string& place, std::uint32_t first, std::uint32_t last) {
        create_directories(folder / place);
        folder.write(concat(place, "/blocks-", first, "-", last, ".log"), rewrite(first, last).log);
    }

    /// The hash at the head, or the error.
    std::string replay_from(std::uint32_t snapshot) const {
        return snapshot == 0 ? hash_after({folder.path()})
                             : hash_after({folder.path(), "--snapshot", history_snapshot(snapshot)});
    }

    TempDir folder;
    const LogFile original{std::string{recorded_history} + "/blocks.log"};
    const std::string content = original.text();
    const std::string last_hash = history_hash(head);
};

TEST_F(block_log, versions_1_to_3_are_read) {
    for (const std::uint32_t version : {1, 2, 3}) {
        folder.write("blocks.log", rewrite(1, head, version).log);
        EXPECT_EQ(replay_from(0), last_hash);
    }
}

TEST_F(block_log, every_block_is_found_with_a_good_a_stale_or_no_index) {
    const Files files = rewrite(700, head);
    const LogFile file{folder.write("blocks.log", files.log)};
    for (const Blob& index : {files.index, rewrite(1, 900).index, Blob(100, std::byte{0xff}), Blob{}}) {
        folder.write("blocks.index", index);
        for (std::uint32_t block = 700; block <= head; block += 1 + block % 3)
            ASSERT_EQ(file.locate(block), from_bytes<std::uint64_t>(Bytes{files.index}.subspan(8 * (block - 700))));
    }
}

TEST_F(block_log, one_that_starts_late_needs_a_snapshot_that_reaches_it) {
    for (const std::uint32_t version : {2, 3}) {
        folder.write("blocks.log", rewrite(811, head, version).log);
        EXPECT_EQ(replay_from(810), last_hash);
        EXPECT_EQ(replay_from(989), last_hash);
        EXPECT_THAT(replay_from(110), HasSubstr("gap between its block 110 and the log, which starts at block 811"));
        EXPECT_THAT(replay_from(0), HasSubstr("needs a snapshot of block 810 or later"));
    }
    folder.write("blocks.log", rewrite(1, 500).log);
    EXPECT_THAT(replay_from(810), HasSubstr("gap between the log, which ends at block 500, and its block 810"));
}

TEST_F(block_log, split_files_are_found_below_a_data_directory_and_a_gap_is_named) {
    write_part("blocks/archive", 1, 300);
    write_part("blocks/retained", 301, 600);
    write_part("blocks", 901, 1000);
    const std::string live = folder.write("blocks/blocks.log", rewrite(1001, head).log);
    EXPECT_THAT(replay_from(110), HasSubstr("no file holds blocks 601 to 900"));
    EXPECT_EQ(replay_from(989), last_hash);
    write_part("blocks/retained", 601, 900);
    EXPECT_EQ(replay_from(0), last_hash);
    EXPECT_EQ(hash_after({live}), last_hash);

    // A node that has just reached its stride has an empty live file.
    write_part("blocks", 1001, head);
    folder.write("blocks/blocks.log", to_bytes(3, head + 1, original.chain_id(), std::int64_t{-1}));
    EXPECT_EQ(replay_from(810), last_hash);
}

TEST_F(block_log, a_pruned_one_has_only_its_last_blocks) {
    auto [log, index] = rewrite(1, head);
    const auto offset_of = [&](std::uint32_t block) {
        return from_bytes<std::int64_t>(Bytes{index}.subspan(8 * (block - 1)));
    };
    log[3] |= std::byte{0x80};
    std::fill(log.begin() + offset_of(1), log.begin() + offset_of(811), std::byte{});
    folder.write("blocks.log", to_bytes(Verbatim{log}, head - 810));
    EXPECT_EQ(replay_from(810), last_hash);
    EXPECT_EQ(interpret({folder.path(), "--snapshot", history_snapshot(989)}).err.find("torn"), std::string::npos);
    EXPECT_THAT(replay_from(110), HasSubstr("starts at block 811"));
    EXPECT_THAT(replay_from(0), HasSubstr("starts at block 811"));

    folder.write("blocks.log", Bytes{log}.first(offset_of(1041) + 30));
    EXPECT_EQ(replay_from(810), history_hash(1040));
    EXPECT_THAT(replay_from(110), HasSubstr("it was pruned"));
}

TEST_F(block_log, a_tear_at_any_byte_leaves_the_blocks_before_it) {
    const std::uint64_t start = original.locate(head);
    for (std::uint64_t size = start; size < content.size(); size += 1 + size % 5) {
        const LogFile file{folder.write("blocks.log", content.substr(0, size))};
        ASSERT_EQ(file.last(), head - 1);
        ASSERT_EQ(file.torn(), size != start);
    }
    const LogFile padded{folder.write("blocks.log", content + std::string(100'000, '\0'))};
    EXPECT_TRUE(padded.torn() && padded.last() == head);
}

TEST_F(block_log, a_snapshot_of_another_chain_is_named_whether_or_not_the_chain_id_differs) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    ChainMaker{engine, folder / "blocks.log"}.finish_block();
    EXPECT_THAT(replay_from(110), HasSubstr("from another chain than the log: the chain id"));
    ChainMaker{engine, folder / "blocks.log", *original.genesis()}.finish_block();
    EXPECT_THAT(replay_from(110), HasSubstr("from another chain than the log: the id of block 2 "));
}

}  // namespace
}  // namespace oribi::chain
