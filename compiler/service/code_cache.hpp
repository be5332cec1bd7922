#pragma once

#include "compiler/service/compile_service.hpp"
#include "support/sha256.hpp"

#include <atomic>
#include <mutex>
#include <optional>

namespace oribi::service {

/// Compiled modules in a directory that processes share. Whatever goes wrong is a miss and a warning, never an error.
/// Any thread may make keys and load, and one at a time may store.
class CodeCache {
public:
    /// Touches no file yet. `options` must outlive it.
    CodeCache(const ServiceOptions& options, std::function<void(const std::string&)> warn)
        : options_{options}, warn_{std::move(warn)} {}

    /// Returns a key that is equal for requests that give the same code. It works without a cache directory too.
    [[nodiscard]] CacheKey key_of(const Request& request);

    // The keys of a module's parts.
    [[nodiscard]] static CacheKey key_of(const CacheKey& module, std::uint64_t piece);
    [[nodiscard]] static CacheKey key_of(const CacheKey& module, const Excerpt& excerpt);

    /// A piece and an excerpt still have calls to resolve.
    enum class Form : std::uint8_t { linked, unlinked };

    [[nodiscard]] std::optional<Compiled> load(const CacheKey& key, Form form = Form::linked);
    /// Returns false if the entry could not be written.
    bool store(const CacheKey& key, const Compiled& compiled);
    void drop_pieces(const CacheKey& module, std::size_t count);

private:
    /// Identifies the build of the compiler. The result is empty if the cache is off.
    const std::vector<std::byte>& compiler_build();
    /// Warns that the directory is unusable, but only the first time, since it is likely to stay so.
    void complain(const std::exception& error);

    const ServiceOptions& options_;
    std::function<void(const std::string&)> warn_;
    std::once_flag identified_;
    std::vector<std::byte> compiler_build_;
    std::atomic<bool> complained_ = false;
    std::uint64_t allowance_ = 0;  // How much may be stored before the directory is measured again.
};

}  // namespace oribi::service
