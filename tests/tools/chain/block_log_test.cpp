// The history chain, rewritten into the forms in which operators hold a log.

#include "tools/chain/blocks/block_log.hpp"

#include "tests/tools/chain/recorded.hpp"
#include "tools/bench/chain_maker.hpp"

#include <zlib.h>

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

    /// The last block that is read in order, or the error.
    static std::string read_all(const BlockLog& log) try {
        BlockReader reader{log, log.first()};
        BlockBatch batch;
        do reader.read(batch, log.last());
        while (!batch.blocks.empty());
        return concat(log.first(), " to ", reader.position.block - 1);
    } catch (const InputError& error) {
        return error.what();
    }

    static std::string read_all(const std::filesystem::path& path, const LogFolders& folders) try {
        return read_all(BlockLog{path, folders});
    } catch (const InputError& error) {
        return error.what();
    }

    void move(const std::string& from, const std::string& to) const {
        create_directories(std::filesystem::path{folder / to}.parent_path());
        std::filesystem::rename(folder / from, folder / to);
    }

    TempDir folder;
    const LogFile original{std::string{recorded_history} + "/blocks.log"};
    const std::string content = read_text(original.path());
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

TEST_F(block_log, named_folders_are_absolute_or_start_at_the_folder_of_the_live_file) {
    write_part("archive", 1, 10);
    write_part("blocks/kept", 11, 20);
    const std::string live = folder.write("blocks/blocks.log", rewrite(21, 30).log);
    for (const std::string& path : {std::string{folder.path()}, std::string{folder / "blocks"}, live}) {
        EXPECT_EQ(read_all(path, {"kept", "../archive"}), "1 to 30");
        EXPECT_EQ(read_all(path, {folder / "blocks/kept", folder / "archive"}), "1 to 30");
        EXPECT_EQ(read_all(path, {.retained = "kept"}), "11 to 30");
        EXPECT_THAT(read_all(path, {.retained = "lost"}), HasSubstr("lost: the folder of --blocks-retained-dir"));
        EXPECT_THAT(read_all(path, {.archive = live}), HasSubstr("the folder of --blocks-archive-dir"));
    }
    std::filesystem::remove(live);
    EXPECT_EQ(read_all(folder.path(), {"kept", "../archive"}), "1 to 20");
}

TEST_F(block_log, an_empty_name_retains_beside_the_live_file_and_archives_nowhere) {
    write_part("archive", 1, 10);
    write_part(".", 11, 20);
    EXPECT_EQ(read_all(folder.path(), {.retained = ""}), "1 to 20");
    EXPECT_EQ(read_all(folder.path(), {.archive = ""}), "11 to 20");
}

TEST_F(block_log, files_that_a_running_node_moves_are_still_read) {
    for (const std::uint32_t first : {1, 11, 21}) write_part("kept", first, first + 9);
    create_directories(folder.path() / "old");
    folder.write("blocks.log", rewrite(31, 35).log);
    const BlockLog log{folder.path(), {"kept", "old"}};

    move("blocks.log", "kept/blocks-31-40.log");
    const Files next = rewrite(41, 50);
    folder.write("blocks.log", next.log);
    folder.write("blocks.index", next.index);
    EXPECT_EQ(read_all(log), "1 to 35");
    for (const char* name : {"blocks-1-10.log", "blocks-11-20.log", "blocks-21-30.log", "blocks-31-40.log"}) {
        move(concat("kept/", name), concat("old/", name));
        EXPECT_EQ(read_all(log), "1 to 35");
        EXPECT_EQ(log.header_of(33).number(), 33);
    }

    // A node that cuts its log back makes a split file the live one again.
    move("old/blocks-21-30.log", "blocks.log");
    EXPECT_EQ(read_all(log), "1 to 35");
}

TEST_F(block_log, a_deleted_file_is_read_if_it_is_open_and_named_if_not) {
    for (const std::uint32_t first : {1, 11, 21}) write_part(".", first, first + 9);
    const BlockLog log{folder.path()};
    for (const char* name : {"blocks-1-10.log", "blocks-21-30.log"}) std::filesystem::remove(folder / name);
    EXPECT_EQ(read_all(log), "1 to 30");
    std::filesystem::remove(folder / "blocks-11-20.log");
    EXPECT_THAT(read_all(log), HasSubstr("blocks-11-20.log, which held block 11, has been deleted"));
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

class compressed_transaction : public testing::Test {
protected:
    static constexpr std::size_t limit = 1024 * 1024;

    /// With zeros after the bytes, up to `size`.
    static Blob deflated(Blob bytes, std::size_t size = 0) {
        bytes.resize(std::max(size, bytes.size()));
        uLongf length = compressBound(bytes.size());
        Blob out(length);
        EXPECT_EQ(compress(reinterpret_cast<Bytef*>(out.data()), &length, reinterpret_cast<const Bytef*>(bytes.data()),
                           bytes.size()),
                  Z_OK);
        out.resize(length);
        return out;
    }

    /// A transaction of exactly that size, which is near the limit.
    static Blob transaction_of(std::size_t size) {
        const auto with = [](std::size_t data) {
            return serialize({.actions = {to_bytes(Action{"a"_n, "b"_n, {}, Blob(data)}), 1}});
        };
        return with(size - (with(limit).size() - limit));
    }

    /// Nothing if it is refused.
    std::optional<InputTransaction> expand(Bytes transaction, Bytes free_data = {}) try {
        TransactionReceipt receipt{
            .packed = PackedTransaction{.compression = 1, .context_free_data = free_data, .transaction = transaction}};
        decoder.expand(receipt, arena);
        return receipt.input;
    } catch (const Error&) {
        return std::nullopt;
    }

    BlockDecoder decoder;
    Arena arena;
    const Blob small = serialize({.expiration = 7});
};

TEST_F(compressed_transaction, may_inflate_to_128_bytes_over_the_limit_which_are_dropped) {
    for (const std::size_t over : {0, 1, 128})
        EXPECT_EQ(expand(deflated(small, limit + over)).value().id, sha256(small));
    EXPECT_FALSE(expand(deflated(small, limit + 129)));
    EXPECT_TRUE(expand(deflated(transaction_of(limit), limit + 128)));
    EXPECT_FALSE(expand(deflated(transaction_of(limit + 1))));
}

TEST_F(compressed_transaction, its_context_free_data_has_the_same_edges_and_ends_with_its_list) {
    const Blob transaction = deflated(small);
    const Blob list = to_bytes(std::vector<Blob>{Blob(3)});
    const auto free_data = [&](const Blob& stored) {
        return to_hex(expand(transaction, stored).value().context_free_data);
    };
    for (const std::size_t over : {0, 1, 128}) EXPECT_EQ(free_data(deflated(list, limit + over)), "0103000000");
    EXPECT_FALSE(expand(transaction, deflated(list, limit + 129)));
    EXPECT_TRUE(expand(transaction, deflated(to_bytes(std::vector<Blob>{Blob(limit - 4)}), limit + 128)));
    EXPECT_FALSE(expand(transaction, deflated(to_bytes(std::vector<Blob>{Blob(limit - 3)}))));
    EXPECT_EQ(free_data(deflated(to_bytes(std::uint8_t{0x81}, std::uint16_t{0}))), "0100");
    EXPECT_EQ(free_data(deflated({})), "");
}

TEST_F(compressed_transaction, needs_a_whole_stream_and_ignores_what_follows) {
    Blob stored = deflated(small, limit + 1);
    EXPECT_TRUE(expand(to_bytes(Verbatim{stored}, Digest{})));
    EXPECT_FALSE(expand(Bytes{stored}.first(stored.size() - 1)));
    stored.back() ^= std::byte{1};
    EXPECT_FALSE(expand(stored));
}

}  // namespace
}  // namespace oribi::chain
