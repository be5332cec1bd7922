#pragma once

#include "compiler/service/code_options.hpp"
#include "compiler/service/image.hpp"
#include "compiler/service/wire.hpp"

#include <variant>

// What the service and a worker say to each other. The service sends a task, and the worker answers with one reply.
// Each travels as a frame: a magic number, the protocol's version, the size of the message, and the message.
namespace oribi::service {

/// The worker's end of the stream socket.
inline constexpr int worker_socket = 0;

/// A worker's exit status when an allocation has failed.
inline constexpr int out_of_memory_status = 12;

/// Oribi's version. Generated code and the runtime share layouts that may change with it.
[[nodiscard]] std::string_view release() noexcept;

// Each `transfer` binds every field by name, so a new field does not compile until it is sent too.

void transfer(auto& archive, Is<CodeOptions> auto& options) {
    auto& [semantics, optimise, verify, cpu_features, builtins, is_metered, meters_by_function, prices] = options;
    archive(semantics, optimise, verify, cpu_features, builtins, is_metered, meters_by_function, prices);
}

void transfer(auto& archive, Is<Excerpt> auto& excerpt) {
    auto& [function, loops, locals, has_tail_calls, has_handlers] = excerpt;
    archive(function, loops, locals, has_tail_calls, has_handlers);
}

void transfer(auto& archive, Is<Image> auto& image) {
    auto& [code, symbols, calls, frames, inlined, sites, saves, handlers, slow_functions] = image;
    archive(code, symbols, calls, frames, inlined, sites, saves, handlers, slow_functions);
}

struct Source {
    CodeOptions options;
    Bytes wasm;
    BranchCounts counts;
};

struct Task {
    std::optional<Source> source;  ///< If absent, the worker keeps the module of the previous task.
    FunctionRange range;
    std::optional<TextKind> listing;   ///< Asks for the whole module as text, and not for the image of `range`.
    std::optional<SourceQuery> query;  ///< Asks only for source lines, and needs no module.
    std::optional<Excerpt> excerpt;    ///< Asks for this, and not for the image of `range`.
};

struct Failure {
    std::string reason;
};

using Reply = std::variant<Failure, Image, std::string, SourceLines>;

/// Why `reply` is not what was asked for.
[[nodiscard]] std::string reason_of(const Reply& reply);
[[nodiscard]] std::string reason_of(const FormatError& error);

[[nodiscard]] std::vector<std::byte> frame(const Task& task);
[[nodiscard]] std::vector<std::byte> frame(const Reply& reply);

/// The task's `wasm` points into `message`. Throws `FormatError`, also if another release of Oribi sent it.
[[nodiscard]] Task decode_task(Bytes message);
/// Throws `FormatError`, also for an image that `check` refuses.
[[nodiscard]] Reply decode_reply(Bytes message);

/// Gathers one frame from a stream. Its memory grows with what arrives, not with what the header promises.
class FrameReader {
public:
    static constexpr std::uint64_t max_message = std::uint64_t{2} << 30;

    explicit FrameReader(std::uint64_t max_size = max_message) noexcept : max_size_{max_size} {}

    /// Where to put the next bytes.
    [[nodiscard]] std::span<std::byte> space();
    /// Accepts `size` bytes put there, and tells whether the frame is whole. Throws `FormatError`.
    [[nodiscard]] bool commit(std::size_t size);
    /// The message of a whole frame.
    [[nodiscard]] Bytes message() const noexcept;

private:
    std::uint64_t max_size_;
    std::vector<std::byte> buffer_;
    std::size_t filled_ = 0;
};

/// Blocks until the frame is sent. Returns false if the other side has gone.
[[nodiscard]] bool send_frame(int socket, Bytes frame);
/// Blocks until a frame has arrived. Returns nothing if the other side has gone.
[[nodiscard]] std::optional<FrameReader> receive_frame(int socket);

}  // namespace oribi::service
