#include "tools/history/stream.hpp"

#include "support/text.hpp"

namespace oribi::history {
namespace {

using namespace chain;
using Piece = net::WebSocket::Piece;

enum class Request : std::uint8_t { status_v0, blocks_v0, acknowledge, blocks_v1, status_v1 };
enum class Result : std::uint8_t { status_v0, blocks_v0, blocks_v1, status_v1 };

struct Position {
    std::uint32_t block = 0;
    Digest id{};

    [[nodiscard]] static Position of(const Digest& id) { return {Header::number_of(id), id}; }
};

struct BlocksRequest {
    std::uint32_t start = 0;
    std::uint32_t end = 0;  ///< The first block that is not wanted.
    std::uint32_t credit = 0;
    std::vector<Position> known;
    bool irreversible_only = false;
    bool wants_block = false;
    bool wants_traces = false;
    bool wants_deltas = false;
};

/// A larger entry is not held in memory.
constexpr std::uint64_t largest_whole = 16 << 20;

void pack_size(Blob& out, std::uint64_t size) {
    constexpr std::uint64_t more = 0x80;
    for (; size >= more; size >>= 7) out.push_back(static_cast<std::byte>(size | more));
    out.push_back(static_cast<std::byte>(size));
}

class Stream {
public:
    Stream(net::WebSocket& client, LiveHistory& history, const EntryFilter& filter)
        : client_{client}, history_{history}, filter_{filter}, cursor_{history, [&client] { client.wake(); }} {}

    [[noreturn]] void run() {
        const std::string abi = stream_abi();
        client_.send(to_bytes(Verbatim{bytes_in(abi)}), Piece::text);
        for (;;)
            for (const Blob& message : client_.receive(!send_block())) take(message);
    }

private:
    /// A result up to an entry that is too large to be in it, or else up to its end.
    struct Part {
        Blob bytes;
        std::optional<SeriesReader::Found> large;
    };

    void take(Bytes message) {
        Reader in{message};
        switch (const auto kind = unpacked<Request>(in)) {
        case Request::status_v0: return send_status(Result::status_v0);
        case Request::status_v1: return send_status(Result::status_v1);
        case Request::acknowledge: request_.credit += std::min(unpacked<std::uint32_t>(in), ~request_.credit); return;
        case Request::blocks_v0:
        case Request::blocks_v1:
            unpack(in, request_);
            wants_finality_ = kind == Request::blocks_v1 ? std::optional{unpacked<bool>(in)} : std::nullopt;
            return start();
        }
        fail(ErrorCode::assert_exception, "it sent an unknown request");
    }

    // The cursor moves first, so that it misses no fork that comes while the client's ids are compared.
    void start() {
        cursor_.move_to(request_.start);
        const std::uint32_t head = Header::number_of(history_.heads().head);
        std::uint32_t first = request_.start;
        for (const Position& known : request_.known)
            if (known.block < first && (known.block > head || id_of(known.block) != known.id)) first = known.block;
        if (first != request_.start) cursor_.move_to(std::min(first, cursor_.look().first));
    }

    void send_status(Result form) {
        const LiveHistory::Heads heads = history_.heads();
        const auto range = [&](Log which) {
            const LiveLog* const log = history_.log(which);
            BlockRange held = log != nullptr ? log->range() : BlockRange{};
            held.end = std::min(held.end, Header::number_of(heads.head));
            return held.empty() ? std::pair{0U, 0U} : std::pair{held.start + 1, held.end + 1};
        };
        const Blob finality = form == Result::status_v1 ? to_bytes(range(Log::finality)) : Blob{};
        client_.send(to_bytes(form, Position::of(heads.head), Position::of(heads.irreversible), range(Log::traces),
                              range(Log::deltas), history_.chain_id, Verbatim{finality}),
                     Piece::last);
    }

    [[nodiscard]] std::optional<SeriesReader::Found> entry_of(Log which, std::uint32_t block) const {
        const LiveLog* const log = history_.log(which);
        return log != nullptr ? log->find(block) : std::nullopt;
    }

    [[nodiscard]] std::optional<Digest> id_of(std::uint32_t block) const {
        for (const Log which : {Log::traces, Log::deltas, Log::finality})
            if (const auto found = entry_of(which, block)) return found->entry.id;
        if (const Blob bytes = history_.find_block(block); !bytes.empty()) return from_bytes<Header>(bytes).id();
        const Blob next = block != 0 ? history_.find_block(block + 1) : Blob{};
        return next.empty() ? std::nullopt : std::optional{from_bytes<Header>(next).previous};
    }

    /// False if there is none to send yet.
    bool send_block() {
        const auto [block, heads] = cursor_.look();
        const Digest& latest = request_.irreversible_only ? heads.irreversible : heads.head;
        if (request_.credit == 0 || block >= request_.end || block > Header::number_of(latest)) return false;
        std::vector<Part> parts;
        try {
            parts = result_for(block, heads);
        } catch (const std::runtime_error&) {
            if (cursor_.advance()) throw;
            return true;
        }
        if (!cursor_.advance()) return true;
        --request_.credit;
        for (Part& part : parts) {
            client_.send(std::move(part.bytes), part.large ? Piece::unfinished : Piece::last);
            if (part.large)
                read_in_pieces(*part.large,
                               [&](Bytes piece) { client_.send({piece.begin(), piece.end()}, Piece::unfinished); });
        }
        return true;
    }

    [[nodiscard]] std::vector<Part> result_for(std::uint32_t block, const LiveHistory::Heads& heads) const {
        const auto position = [&](std::uint32_t number) {
            const std::optional<Digest> id = id_of(number);
            return id ? std::optional{Position{number, *id}} : std::nullopt;
        };
        const std::optional<Position> own = position(block);
        const Blob bytes = own && request_.wants_block ? history_.find_block(block) : Blob{};
        std::vector<Part> parts{
            {to_bytes(wants_finality_ ? Result::blocks_v1 : Result::blocks_v0, Position::of(heads.head),
                      Position::of(heads.irreversible), own, own ? position(block - 1) : std::nullopt,
                      bytes.empty() ? std::nullopt : std::optional<Bytes>{bytes})}};
        add_log_entry(parts, Log::traces, block, request_.wants_traces);
        add_log_entry(parts, Log::deltas, block, request_.wants_deltas);
        if (wants_finality_) add_log_entry(parts, Log::finality, block, *wants_finality_);
        return parts;
    }

    void add_log_entry(std::vector<Part>& parts, Log which, std::uint32_t block, bool is_wanted) const {
        const std::optional<SeriesReader::Found> found = is_wanted ? entry_of(which, block) : std::nullopt;
        Blob& out = parts.back().bytes;
        out.push_back(static_cast<std::byte>(found.has_value()));
        if (!found) return;
        if (!filter_.wanted.empty() && which != Log::finality) {
            const Blob kept = filtered(which, *found);
            pack_size(out, kept.size());
            return void(out.insert(out.end(), kept.begin(), kept.end()));
        }
        const std::uint64_t size = found->file->inflated_size(found->entry);
        pack_size(out, size);
        if (std::max(size, found->entry.body_size) > largest_whole) {
            parts.back().large = found;
            return void(parts.emplace_back());
        }
        out.resize(out.size() + size);
        require_sound(*found, found->file->inflate(found->entry, std::span{out}.last(size)));
    }

    [[nodiscard]] Blob filtered(Log which, const SeriesReader::Found& found) const {
        if (which == Log::deltas) return filter_.deltas([&](const ByteSink& emit) { read_in_pieces(found, emit); });
        Blob whole;
        read_in_pieces(found, [&](Bytes piece) { whole.insert(whole.end(), piece.begin(), piece.end()); });
        return filter_.traces(whole);
    }

    static void read_in_pieces(const SeriesReader::Found& found, const ByteSink& take) {
        require_sound(found, found.file->inflate(found.entry, [&](Bytes piece) {
            take(piece);
            return true;
        }));
    }

    static void require_sound(const SeriesReader::Found& found, bool is_sound) {
        if (!is_sound)
            throw InputError{concat(found.file->part().path.string(), ": the entry of block ", found.entry.block(),
                                    " is damaged; `oribi replay` can write it again")};
    }

    net::WebSocket& client_;
    LiveHistory& history_;
    const EntryFilter& filter_;
    LiveHistory::Cursor cursor_;
    BlocksRequest request_;
    std::optional<bool> wants_finality_;  ///< Nothing for a request of version 0.
};

}  // namespace

void stream_history(net::WebSocket& client, LiveHistory& history, const EntryFilter& filter, const LogSink& log) try {
    Stream{client, history, filter}.run();
} catch (const std::exception& error) {
    log(LogLevel::warning, concat("a client of the state history is dropped: ", error.what()));
}

}  // namespace oribi::history
