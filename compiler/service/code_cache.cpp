#include "compiler/service/code_cache.hpp"

#include "compiler/service/cache_directory.hpp"
#include "compiler/service/pieces.hpp"
#include "compiler/service/protocol.hpp"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>

namespace oribi::service {
namespace {

/// An entry is this, the reason for any piece that is not optimised, the image, and the SHA-256 of all that.
struct Header {
    std::uint32_t magic = 0x6362726f;  // "orbc"
    std::uint32_t version = 4;
    CacheKey key;
    CompileLimits limits;
};

std::vector<std::byte> encode(const Header& header, const Compiled& compiled) {
    Encoder out;
    out(header, compiled.optimised, compiled.reason, *compiled.image);
    const sha::Digest checksum = sha::digest_of(out.bytes);
    out.bytes.insert(out.bytes.end(), checksum.begin(), checksum.end());
    return std::move(out.bytes);
}

/// Throws `FormatError`. Returns nothing if the entry is sound, but other limits would give another result.
std::optional<Compiled> decode(const Header& expected, Bytes entry, bool linked) {
    const Bytes content = entry.first(entry.size() - std::min(entry.size(), sizeof(sha::Digest)));
    if (!std::ranges::equal(sha::digest_of(content), entry.subspan(content.size())))
        throw FormatError{"its checksum is wrong"};
    Decoder in{content};
    Header header;
    in(header);
    if (header.magic != expected.magic || header.version != expected.version || header.key != expected.key)
        throw FormatError{"it was made for something else"};

    const auto image = std::make_shared<Image>();
    Compiled compiled{.image = image, .from_cache = true, .cached = true};
    in(compiled.optimised, compiled.reason, *image);
    in.expect_end();
    check(*image);
    if (linked && !image->calls.empty()) throw FormatError{"it is not linked"};

    const bool too_large = expected.limits.code_bytes != 0 && image->code.size() > expected.limits.code_bytes;
    if (too_large || (!compiled.reason.empty() && header.limits != expected.limits)) return std::nullopt;
    return compiled;
}

CacheKey hash_of(const auto&... values) {
    Encoder out;
    out(values...);
    return sha::digest_of(out.bytes);
}

/// The linker's hash of a program, which is in a note near its start. Empty if there is none.
Bytes build_id(Bytes start) {
    constexpr std::string_view type_and_owner{"\3\0\0\0GNU\0", 8};
    static_assert(NT_GNU_BUILD_ID == 3);
    const auto found = std::ranges::search(start, std::as_bytes(std::span{type_and_owner}));
    if (found.empty() || found.begin() - start.begin() < static_cast<std::ptrdiff_t>(sizeof(Elf64_Ehdr))) return {};
    Elf64_Word size = 0;
    std::memcpy(&size, &*found.begin() - sizeof size, sizeof size);
    const Bytes rest{found.end(), start.end()};
    return size >= 8 && size <= rest.size() ? rest.first(size) : Bytes{};
}

/// Returns a program's build id, or else its hash. Either covers the version of LLVM, which the program contains.
std::vector<std::byte> identify(const std::filesystem::path& program) {
    const Descriptor file{check_call(::open(program.c_str(), O_RDONLY | O_CLOEXEC))};
    const std::vector<std::byte> start = read_start(file, 4096);
    if (const Bytes id = build_id(start); !id.empty()) return {id.begin(), id.end()};
    const sha::Digest digest = sha::digest_of(read_start(file, std::filesystem::file_size(program)));
    return {digest.begin(), digest.end()};
}

}  // namespace

const std::vector<std::byte>& CodeCache::compiler_build() {
    std::call_once(identified_, [&] {
        try {
            if (!options_.cache_dir.empty()) compiler_build_ = identify(options_.compiler);
        } catch (const std::system_error& error) {
            warn_("the code cache is off: " + options_.compiler.string() + ": " + error.code().message());
        }
    });
    return compiler_build_;
}

void CodeCache::complain(const std::exception& error) {
    if (!complained_.exchange(true))
        warn_("cannot use the code cache " + options_.cache_dir.string() + ": " + error.what());
}

CacheKey CodeCache::key_of(const Request& request) {
    Encoder out;
    out(Header{}.version, release(), compiler_build(), request.options,
        request.wasm_hash ? *request.wasm_hash : sha::digest_of(*request.wasm));
    for (const Piece& piece : request.pieces) out(piece.range.end);
    return sha::digest_of(out.bytes);
}

CacheKey CodeCache::key_of(const CacheKey& module, std::uint64_t piece) { return hash_of(module, piece); }

CacheKey CodeCache::key_of(const CacheKey& module, const Excerpt& excerpt) { return hash_of(module, excerpt); }

std::optional<Compiled> CodeCache::load(const CacheKey& key, Form form) {
    if (compiler_build().empty()) return std::nullopt;
    try {
        const auto entry = CacheDirectory{options_.cache_dir}.read(key, options_.cache_bytes);
        if (entry) return decode({.key = key, .limits = options_.limits}, *entry, form == Form::linked);
    } catch (const FormatError& error) {
        warn_("the cached " + (options_.cache_dir / CacheDirectory::name_of(key)).string() +
              " is compiled again: " + error.what());
    } catch (const std::exception& error) {
        complain(error);
    }
    return std::nullopt;
}

bool CodeCache::store(const CacheKey& key, const Compiled& compiled) try {
    if (compiler_build().empty()) return false;
    const std::vector<std::byte> entry = encode({.key = key, .limits = options_.limits}, compiled);
    const std::uint64_t size = CacheDirectory::space_for(entry.size());
    if (size > options_.cache_bytes) return false;

    const CacheDirectory directory{options_.cache_dir};
    if (size > allowance_) {
        // Measuring the directory is slow, so each trim makes room for several entries. The room is kept small, because
        // other processes write to the directory too.
        allowance_ = 0;
        const std::uint64_t room = std::max(size, options_.cache_bytes / 16);
        directory.trim(options_.cache_bytes - room);
        allowance_ = room;
    }
    allowance_ -= size;
    directory.write(key, entry);
    return true;
} catch (const std::exception& error) {
    complain(error);
    return false;
}

void CodeCache::drop_pieces(const CacheKey& module, std::size_t count) try {
    const CacheDirectory directory{options_.cache_dir};
    for (std::size_t piece = 0; piece < count; ++piece)
        directory.remove(CacheDirectory::name_of(key_of(module, piece)));
} catch (const std::exception& error) {
    complain(error);
}

}  // namespace oribi::service
