#include "tools/chain/snapshot/snapshot.hpp"

#include "tests/fuzz/target.hpp"
#include "tests/support/gzip.hpp"
#include "tests/support/temp_dir.hpp"
#include "tools/chain/snapshot/head_reader.hpp"
#include "tools/chain/snapshot/layout.hpp"

#include <zstd.h>

namespace oribi::fuzz {
namespace {

using namespace chain;

/// Real snapshots without their long sections, in each version and compressed, and their header states alone.
std::vector<Input> seeds() {
    constexpr std::size_t longest_section = 7000;
    constexpr std::size_t version_offset = 24 + layout::name_of(layout::Section::header).size() + 1;
    std::vector<Input> inputs;
    for (const int block : {110, 810, 989, 1040}) {
        const std::string file = concat(ORIBI_SOURCE_DIR "/tests/data/history/snapshot-", block, ".bin.gz");
        const Input whole = input_of(test::read_gzip(file));
        Reader in{whole};
        Writer out;
        pack(out, Verbatim{in.take(8)});
        for (int section = 0; in.rest().size() > 8; ++section) {
            const auto size = unpacked<std::uint64_t>(in);
            const Bytes content = in.take(size);
            if (size <= longest_section) pack(out, size, Verbatim{content});
            if (section == static_cast<int>(layout::Section::block_state))
                inputs.push_back(
                    to_bytes(Verbatim{content.subspan(9 + layout::name_of(layout::Section(section)).size())}));
        }
        inputs.push_back(to_bytes(Verbatim{out.bytes}, layout::end_marker));
        Input packed(ZSTD_compressBound(out.bytes.size()));
        packed.resize(ZSTD_compress(packed.data(), packed.size(), out.bytes.data(), out.bytes.size(), 1));
        inputs.push_back(packed);
        out.bytes[version_offset] = static_cast<std::byte>(2 + block % 5);
        inputs.push_back(out.bytes);
    }
    inputs.push_back(input_of(read_text(ORIBI_SOURCE_DIR "/tests/data/history/snapshot-110.bin.gz")));
    return inputs;
}

/// What passes the checks must be safe to go on from.
void use_as_head(const std::filesystem::path& file) try {
    static ChainState chain;
    InputStream in{file, chain::layout::magic};
    chain.finality = {};
    HeaderState head = read_head(in, layout::version, chain);
    const BlockSlot next = head.header().slot + blocks_per_turn;
    if (auto& savanna = head.savanna) {
        const Digest digest = savanna->record().digest;
        Block block{.header = savanna->header};
        block.header.previous = savanna->id;
        savanna->open(next);
        savanna->close(block, {block.header.number(), savanna->claimed(), true}, {}, digest);
        chain.finality.append(block.header, {.digest = savanna->record().digest, .last_final = savanna->last_final()},
                              {});
    }
    if (head.legacy) head.legacy->open(next, 3);
} catch (const Error&) {
    return;
}

void run(Bytes input) try {
    const std::filesystem::path file = as_file(input);
    if (!input.empty() && input[0] <= std::byte{1}) return use_as_head(file);
    (void)integrity_hash(*load_snapshot(file));
} catch (const InputError&) {
    return;
}

}  // namespace

constinit const Target snapshot_target{"snapshot", seeds, run};

}  // namespace oribi::fuzz
