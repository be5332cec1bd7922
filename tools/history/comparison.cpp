#include "tools/history/comparison.hpp"

#include "executor/antelope/coded_error.hpp"
#include "support/sha256.hpp"
#include "tools/history/trace_scanner.hpp"

namespace oribi::history {
namespace {

using namespace chain;

/// No block's traces come near this, so a larger entry is not held in memory to find out how it differs.
constexpr std::size_t largest_traces = std::size_t{1} << 30;

/// What of an entry is compared.
struct Content {
    Digest digest{};
    std::optional<Digest> consoles;  ///< Nothing if all are empty.
    bool has_words = false;          ///< An exception has its message, and not the one letter that stands for any.
};

/// Hashes a block's traces without what depends on the node: elapsed times, consoles and the words of an exception.
class TraceHasher final : TraceScanner {
public:
    explicit TraceHasher(Bytes traces) : TraceScanner{traces}, hashed_{traces.data()} {}

    Content run() {
        repeat([&] { transaction(); });
        in_.take(in_.rest().size());
        leave_out([] {});
        return {rest_.finish(), has_console_ ? std::optional{consoles_.finish()} : std::nullopt, has_words_};
    }

private:
    void leave_out(auto read) {
        const Bytes kept = in_.since(hashed_);
        if (!kept.empty()) rest_.append(kept.data(), kept.size());
        read();
        hashed_ = in_.position();
    }

    void elapsed() override {
        leave_out([&] { TraceScanner::elapsed(); });
    }

    // A live node runs context-free actions, and a replay does not.
    void console(bool context_free) override {
        leave_out([&] {
            const Bytes printed = bytes();
            if (context_free) return;
            pack(consoles_, printed);
            has_console_ |= !printed.empty();
        });
    }

    void error_message() override {
        leave_out([&] { has_words_ |= bytes().size() > 1; });
    }

    // Only the debug mode tells the reserved codes apart.
    void error_code() override {
        leave_out([&] { pack(rest_, std::min(unpacked<std::uint64_t>(in_), antelope::first_reserved_code)); });
    }

    const std::byte* hashed_;
    sha::Sha256 rest_;
    sha::Sha256 consoles_;
    bool has_console_ = false;
    bool has_words_ = false;
};

Content content_of(Log log, Bytes inflated) {
    try {
        if (log == Log::traces) return TraceHasher{inflated}.run();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): traces in another form are compared as they are.
    }
    return {sha::digest_of(inflated)};
}

/// Nothing if it is damaged.
std::optional<Content> content_of(Log log, const SeriesReader::Found& found) {
    Blob traces;
    sha::Sha256 hasher;
    const bool sound = found.file->inflate(found.entry, [&](Bytes piece) {
        if (log == Log::traces)
            traces.insert(traces.end(), piece.begin(), piece.end());
        else
            hasher.append(piece.data(), piece.size());
        return traces.size() <= largest_traces;
    });
    if (!sound || traces.size() > largest_traces) return std::nullopt;
    return log == Log::traces ? content_of(log, traces) : Content{hasher.finish()};
}

Finding compare_entry(Log log, const std::optional<SeriesReader::Found>& found, const Digest& id, const Content& ours,
                      bool ours_is_whole_state) {
    const std::optional<Content> theirs = found && found->entry.id == id ? content_of(log, *found) : std::nullopt;
    if (!theirs) return Finding::damaged;
    if (theirs->digest != ours.digest) {
        const bool opened_log = log == Log::deltas && !ours_is_whole_state && is_whole_state(*found).value_or(false);
        return opened_log ? Finding::whole_state : Finding::differs;
    }
    if (!ours.consoles || theirs->consoles == ours.consoles)
        return ours.has_words && !theirs->has_words && theirs->consoles == ours.consoles ? Finding::lacks_console
                                                                                         : Finding::same;
    return theirs->consoles ? Finding::differs : Finding::lacks_console;
}

/// The first bytes of an entry once it is inflated, or fewer.
Blob start_of(const SeriesReader::Found& found, std::size_t size) {
    Blob start;
    (void)found.file->inflate(found.entry, [&](Bytes piece) {
        start.insert(start.end(), piece.begin(), piece.end());
        return start.size() < size;
    });
    return start;
}

}  // namespace

Finding compare(Log log, const std::optional<SeriesReader::Found>& theirs, const Digest& id, Bytes ours) {
    return compare_entry(log, theirs, id, content_of(log, ours), false);
}

Finding compare(Log log, const std::optional<SeriesReader::Found>& theirs, const SeriesReader::Found& ours) {
    const std::optional<Content> content = content_of(log, ours);
    if (!content)
        throw InputError{
            concat(ours.file->part().path.string(), ": the entry of block ", ours.entry.block(), " is damaged")};
    return compare_entry(log, theirs, ours.entry.id, *content,
                         log == Log::deltas && is_whole_state(ours).value_or(false));
}

// A whole state starts with the accounts in the order of their creation. The second is `eosio.null`, which nobody can
// authorize and so no block changes.
std::optional<bool> is_whole_state(const SeriesReader::Found& found) try {
    constexpr std::size_t table_start = 64, largest_account = 32 << 20;
    Blob start = start_of(found, table_start);
    Reader in{start};
    if (unpacked<VarUint>(in).value == 0) return false;
    (void)unpacked<VarUint>(in);
    if (unpacked<std::string>(in) != "account" || unpacked<VarUint>(in).value < 2) return false;
    (void)unpacked<bool>(in);
    const std::size_t first_size = unpacked<VarUint>(in).value;
    const std::size_t second = in.since(start.data()).size() + first_size;
    if (first_size > largest_account) return false;

    start = start_of(found, second + table_start);
    in = Reader{start};
    in.take(second);
    (void)unpacked<bool>(in);
    (void)unpacked<VarUint>(in);
    (void)unpacked<VarUint>(in);
    return unpacked<Name>(in) == "eosio.null"_n;
} catch (const Error&) {
    return std::nullopt;
}

}  // namespace oribi::history
