#include "compiler/service/protocol.hpp"

#include "compiler/service/pieces.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace oribi::service {

void transfer(auto& archive, Is<Source> auto& source) {
    auto& [options, wasm, counts] = source;
    archive(options, wasm, counts);
}

void transfer(auto& archive, Is<SourceQuery::Section> auto& section) { archive(section.name, section.content); }

void transfer(auto& archive, Is<SourceQuery> auto& query) { archive(query.dwarf, query.addresses); }

void transfer(auto& archive, Is<SourceLine> auto& place) {
    auto& [function, file, line, column] = place;
    archive(function, file, line, column);
}

void transfer(auto& archive, Is<Task> auto& task) {
    auto& [source, range, listing, query, excerpt] = task;
    archive(source, range, listing, query, excerpt);
}

void transfer(auto& archive, Is<Failure> auto& failure) { archive(failure.reason); }

namespace {

struct Header {
    std::uint32_t magic = 0x6262726f;  // "orbb"
    std::uint32_t version = 4;
    std::uint64_t size = 0;
};

template <class... T>
std::vector<std::byte> frame_of(const T&... values) {
    Encoder out;
    out(Header{}, values...);
    const Header header{.size = out.bytes.size() - sizeof(Header)};
    std::memcpy(out.bytes.data(), &header, sizeof header);
    return std::move(out.bytes);
}

/// The next value, which must also be the last.
template <class T>
T decode_last(Decoder& in) {
    T value;
    in(value);
    in.expect_end();
    return value;
}

/// Repeats a `send` or a `recv` that a signal cut short. Returns 0 if the other side has gone.
std::size_t move_bytes(auto call) {
    for (;;) {
        if (const ssize_t moved = call(); moved >= 0) return moved;
        if (errno == EPIPE || errno == ECONNRESET) return 0;
        if (errno != EINTR) throw std::system_error{errno, std::generic_category(), "using the compiler's socket"};
    }
}

}  // namespace

std::string_view release() noexcept { return ORIBI_VERSION; }

std::string reason_of(const Reply& reply) {
    const auto* failure = std::get_if<Failure>(&reply);
    return failure != nullptr && !failure->reason.empty() ? failure->reason : "the compiler answered another question";
}

std::string reason_of(const FormatError& error) {
    return std::string{"the compiler's reply is malformed: "} + error.what();
}

std::vector<std::byte> frame(const Task& task) { return frame_of(release(), task); }

std::vector<std::byte> frame(const Reply& reply) {
    return std::visit([&](const auto& value) { return frame_of(static_cast<std::uint8_t>(reply.index()), value); },
                      reply);
}

Task decode_task(Bytes message) {
    Decoder in{message};
    std::string sender;
    in(sender);
    if (sender != release())
        throw FormatError{"the compiler is from Oribi " + std::string{release()} + " and its caller from " + sender};
    return decode_last<Task>(in);
}

Reply decode_reply(Bytes message) {
    Decoder in{message};
    std::uint8_t index = 0;
    in(index);
    switch (index) {
    case 0: return decode_last<Failure>(in);
    case 1: {
        auto image = decode_last<Image>(in);
        check(image);
        return image;
    }
    case 2: return decode_last<std::string>(in);
    case 3: return decode_last<SourceLines>(in);
    default: throw FormatError{"unknown kind of reply"};
    }
}

std::span<std::byte> FrameReader::space() {
    constexpr std::size_t usual_frame_size = 8192;
    if (filled_ == buffer_.size()) buffer_.resize(std::max(usual_frame_size, 2 * filled_));
    return std::span{buffer_}.subspan(filled_);
}

bool FrameReader::commit(std::size_t size) {
    filled_ += size;
    if (filled_ < sizeof(Header)) return false;

    constexpr Header ours;
    Header header;
    Decoder{buffer_}(header);
    if (header.magic != ours.magic) throw FormatError{"not Oribi's worker protocol"};
    if (header.version != ours.version)
        throw FormatError{"version " + std::to_string(header.version) + " of the worker protocol, not " +
                          std::to_string(ours.version)};
    if (header.size > max_size_) throw FormatError{"a message is larger than " + std::to_string(max_size_) + " bytes"};
    if (message().size() > header.size) throw FormatError{"bytes follow the frame"};
    return message().size() == header.size;
}

Bytes FrameReader::message() const noexcept { return Bytes{buffer_}.first(filled_).subspan(sizeof(Header)); }

bool send_frame(int socket, Bytes frame) {
    while (!frame.empty()) {
        const std::size_t sent = move_bytes([&] { return ::send(socket, frame.data(), frame.size(), MSG_NOSIGNAL); });
        if (sent == 0) return false;
        frame = frame.subspan(sent);
    }
    return true;
}

std::optional<FrameReader> receive_frame(int socket) {
    for (FrameReader reader;;) {
        const auto space = reader.space();
        const std::size_t received = move_bytes([&] { return ::recv(socket, space.data(), space.size(), 0); });
        if (received == 0) return std::nullopt;
        if (reader.commit(received)) return reader;
    }
}

}  // namespace oribi::service
