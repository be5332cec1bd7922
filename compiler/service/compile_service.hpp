#pragma once

#include "compiler/service/code_options.hpp"
#include "compiler/service/pieces.hpp"
#include "support/sha256.hpp"

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace oribi::service {

using CacheKey = sha::Digest;

struct ServiceOptions {
    std::filesystem::path compiler;  ///< Empty to search for it.
    unsigned workers = 0;            ///< 0 is one for each core.
    std::function<void(bool warning, std::string_view)> log;
    std::filesystem::path cache_dir;  ///< Empty for no cache.
    std::uint64_t cache_bytes = 0;
    CompileLimits limits;
};

struct Request {
    std::shared_ptr<const std::vector<std::byte>> wasm;  ///< It must be valid under `options.semantics`.
    CodeOptions options;
    std::vector<Piece> pieces;  ///< The result of `split`. Callbacks name a piece by its index here.
    int priority = 0;
    BranchCounts
        counts;  ///< It is no part of the key, so code that is in the cache keeps the counts that it was made with.
    /// Asks for this alone, which is left unlinked and is never made without optimisation. `missed` must be set, and
    /// `pieces` is ignored.
    std::optional<Excerpt> excerpt;
    /// The SHA-256 of `wasm`, if the caller has it. Otherwise the cache computes it.
    std::optional<sha::Digest> wasm_hash;
    /// Set if the caller has already looked in the cache under this key.
    std::optional<CacheKey> missed;
    bool background = false;  ///< Leave a core to the host, until somebody waits.
    bool on_demand = false;   ///< Compile nothing until the ticket asks.
    /// Gets each optimised piece as it is finished, with its calls of other pieces unresolved. It runs as `done` does.
    std::function<void(std::size_t piece, const Image&)> on_piece;
};

struct Compiled {
    std::shared_ptr<const Image> image;  ///< Linked, unless it is an excerpt. Null if compilation failed.
    bool optimised = false;              ///< Every piece is optimised.
    bool from_cache = false;
    std::string reason;   ///< Why an attempt failed.
    bool cached = false;  ///< The cache has it now.
};

/// An interest in a compilation. Destroying it withdraws the interest: its callback does not start afterwards.
/// Like `std::stop_callback`, it waits if the callback is running on another thread. It may outlive the service.
class Ticket {
public:
    virtual ~Ticket() = default;
    /// From 0 to 1.
    [[nodiscard]] virtual double progress() const noexcept = 0;
    /// Asks for the whole module ahead of every priority, because somebody is waiting for it.
    virtual void hurry() = 0;
    /// Asks for the whole module, with at least this priority.
    virtual void want_all(std::int64_t priority) = 0;
    /// Asks for the whole module once this much time has passed.
    virtual void want_all_after(std::chrono::nanoseconds delay) = 0;
};

class Pool;

/// Runs `oribi-compile` workers. It starts no thread and no process until it is needed. Any thread may use it.
class CompileService {
public:
    explicit CompileService(ServiceOptions options);
    CompileService(const CompileService&) = delete;
    CompileService& operator=(const CompileService&) = delete;
    /// Ends the workers and fails what is unfinished. A callback may destroy the service.
    ~CompileService();

    /// Calls `done` once, on the service's thread or, as for cached code, before returning.
    [[nodiscard]] std::unique_ptr<Ticket> submit(Request request, std::function<void(const Compiled&)> done);

    // These two use only the cache, and start no thread or worker.
    [[nodiscard]] CacheKey key_of(const Request& request);
    [[nodiscard]] std::optional<Compiled> cached(const CacheKey& key, std::optional<std::size_t> piece = std::nullopt);

    /// Blocks until the text is ready. Throws `std::runtime_error` with the reason on failure.
    [[nodiscard]] std::string listing(Request request, TextKind kind);
    /// Does the same for source lines, of which there is a list for each address. It gives up after some seconds.
    [[nodiscard]] SourceLines source_lines(SourceQuery query);

private:
    std::shared_ptr<Pool> pool_;  // Shared with its thread.
};

}  // namespace oribi::service
