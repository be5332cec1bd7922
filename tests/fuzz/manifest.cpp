// An input is a manifest of slices. One that is accepted must mean the same once it has been written again.

#include "tools/replay/manifest.hpp"

#include "tests/fuzz/target.hpp"

#include <algorithm>

namespace oribi::fuzz {
namespace {

using namespace replay;

std::vector<Input> seeds() {
    const std::string written = R"([{"start_block_id":0,"end_block_id":110,"expected_integrity_hash":""},
{"start_block_id":110,"end_block_id":810,"snapshot_path":"snapshot-110.bin","expected_integrity_hash":")" +
                                std::string(64, 'a') + "\"}]";
    std::string wide = "\xff\xfe";
    for (const char c : written) wide += {c, '\0'};
    return {input_of(written), input_of(wide),
            input_of("\xef\xbb\xbf"
                     R"([{"start_block_id":" 7","end_block_id":"4294967295","snapshot_path":"file:///a/\u00e9.zst",
"storage_type":"fs","expected_integrity_hash":null}])")};
}

std::vector<Slice> parse_or_none(std::string_view text, const std::filesystem::path& file) try {
    return parse_manifest(text, file);
} catch (const std::runtime_error& error) {
    check(std::string_view{error.what()}.starts_with(file.string()));
    return {};
}

void run(Bytes input) {
    const std::filesystem::path file = "/slices/manifest.json";
    const std::vector<Slice> slices = parse_or_none({reinterpret_cast<const char*>(input.data()), input.size()}, file);
    for (const Slice& slice : slices) check(slice.start <= slice.end && slice.snapshot.empty() == (slice.start <= 1));
    // No JSON can name this folder, so every path is written in full.
    const std::vector<Slice> again = parse_or_none(format_manifest(slices, "/\xff/manifest.json"), file);
    check(std::ranges::equal(slices, again, [](const Slice& a, const Slice& b) {
        return a.range() == b.range() && a.expected_hash == b.expected_hash;
    }));
}

}  // namespace

constinit const Target manifest_target{"manifest", seeds, run};

}  // namespace oribi::fuzz
