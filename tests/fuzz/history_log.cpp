// An input is the size of an index in one byte, that index, and a state-history log. A size of 0 is no index.

#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"
#include "tools/history/comparison.hpp"
#include "tools/history/deflate.hpp"

namespace oribi::fuzz {
namespace {

using namespace chain;
using history::Log;
using history::LogPart;

constexpr std::array<std::byte, 1> no_traces{};

/// A short log with all, some and none of its index.
std::vector<Input> seeds() {
    const test::TempDir folder;
    history::PartWriter writer{LogPart::inspect(folder / "seed.log")};
    for (std::uint8_t block = 2; block <= 5; ++block) {
        Digest id{};
        id[3] = std::byte{block};
        history::Buffer deflated;
        history::Deflater{block % 2U}.deflate(Blob(block), deflated);
        writer.append(id, block, deflated.bytes());
    }
    writer.flush();
    const Input log = input_of(read_text(folder / "seed.log"));
    const Input index = input_of(read_text(folder / "seed.index"));
    std::vector<Input> inputs;
    for (const std::size_t size : {index.size(), index.size() / 2, std::size_t{0}})
        inputs.push_back(to_bytes(static_cast<std::uint8_t>(size), Verbatim{Bytes{index}.first(size)}, Verbatim{log}));
    return inputs;
}

void run(Bytes input) try {
    static test::TempDir folder;
    if (input.empty()) return;
    const Bytes index = input.subspan(1, std::min(std::to_integer<std::size_t>(input[0]), input.size() - 1));
    const Bytes log = input.subspan(1 + index.size());
    if (index.empty())
        std::filesystem::remove(folder / "fuzz.index");
    else
        folder.write("fuzz.index", index);
    const LogPart part = LogPart::inspect(folder.write("fuzz.log", log));
    check(part.end <= log.size());
    if (part.count == 0) return;
    const auto file = std::make_shared<const history::PartReader>(part);
    for (std::uint32_t place = 0; place < part.count; ++place) {
        const std::optional<history::Entry> entry = file->find(part.first + place);
        if (!entry) continue;
        check(entry->block() == part.first + place && entry->end() <= log.size());
        const history::SeriesReader::Found found{file, *entry};
        for (const Log kind : {Log::traces, Log::deltas}) (void)compare(kind, found, entry->id, no_traces);
        (void)is_whole_state(found);
    }
} catch (const InputError&) {
    return;
}

}  // namespace

constinit const Target history_log_target{"history_log", seeds, run};

}  // namespace oribi::fuzz
