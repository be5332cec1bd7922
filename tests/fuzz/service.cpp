// What a worker sends and receives, and what the code cache holds.

#include "compiler/service/cache_directory.hpp"
#include "compiler/service/code_cache.hpp"
#include "compiler/service/pieces.hpp"
#include "compiler/service/protocol.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"

#include <algorithm>

namespace oribi::fuzz {
namespace {

using namespace service;

Image sample_image() {
    return {.code = std::vector(40, std::byte{0x90}),
            .symbols = {{Image::SymbolKind::function, 3, 0, 16}, {Image::SymbolKind::entry, 0, 16, 24}},
            .frames = {{0, 8}, {1, 24}},
            .inlined = {{2, 2, 1, 0}}};
}

std::vector<Input> frames() {
    const Input wasm = input_of("not read by the protocol");
    Image unlinked = sample_image();
    unlinked.calls = {{4, 3, -4}};
    return {frame(Task{Source{{Semantics::antelope, true, false, "+avx", {Builtin::memcpy}}, wasm}, {1, 2}}),
            frame(Task{.listing = TextKind::ir}), frame(Reply{Failure{"why"}}), frame(Reply{unlinked}),
            frame(Reply{std::string{"text"}})};
}

void try_to(const auto& decode) try { decode(); } catch (const FormatError&) {
    return;
}

void decode_message(Bytes message) {
    try_to([&] { (void)decode_task(message); });
    try_to([&] {
        const Reply reply = decode_reply(message);
        if (const auto* image = std::get_if<Image>(&reply)) service::check(link({image, 1}));
    });
}

void read_frame(Bytes input) {
    // A changed length ends the frame's story early, so the rest is also taken as a message.
    constexpr std::size_t header_size = 16;
    decode_message(input.subspan(std::min(input.size(), header_size)));
    try_to([&] {
        for (FrameReader reader; !input.empty();) {
            const std::span<std::byte> space = reader.space();
            const std::size_t size = std::min({space.size(), input.size(), 1 + input.size() % 97});
            std::ranges::copy(std::exchange(input, input.subspan(size)).first(size), space.begin());
            if (reader.commit(size)) return decode_message(reader.message());
        }
    });
}

struct Cache {
    test::TempDir folder;
    ServiceOptions options{.compiler = "/proc/self/exe", .cache_dir = folder.path(), .cache_bytes = 1 << 20};
    CodeCache cache{options, [](const std::string& /*warning*/) {}};
    std::string name = CacheDirectory::name_of({});

    static Cache& get() {
        static Cache instance;
        return instance;
    }
};

/// Without their checksums, which `load_entry` supplies.
std::vector<Input> entries() {
    Cache& cache = Cache::get();
    std::vector<Input> inputs;
    for (const char* reason : {"", "too slow"}) {
        cache.cache.store({}, {.image = std::make_shared<Image>(sample_image()), .reason = reason});
        Input& entry = inputs.emplace_back(input_of(read_text(cache.folder / cache.name)));
        entry.resize(entry.size() - sizeof(sha::Digest));
    }
    return inputs;
}

void load_entry(Bytes input) {
    Cache& cache = Cache::get();
    Input entry{input.begin(), input.end()};
    if (input.size() % 16 != 1) std::ranges::copy(sha::digest_of(input), std::back_inserter(entry));
    std::filesystem::remove(cache.folder / cache.name);
    cache.folder.write(cache.name, entry);
    permissions(cache.folder / cache.name, std::filesystem::perms::owner_all);
    if (const std::optional<Compiled> compiled = cache.cache.load({})) service::check(*compiled->image);
}

}  // namespace

constinit const Target protocol_target{"protocol", frames, read_frame};
constinit const Target cache_entry_target{"cache_entry", entries, load_entry};

}  // namespace oribi::fuzz
