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

    /// Equal for requests that give the same code. It works without a directory too.
    [[nodiscard]] CacheKey key_of(const Request& request);

    /// With a `piece`, these are about that part of the module alone, unlinked.
    [[nodiscard]] std::optional<Compiled> load(const CacheKey& module, std::optional<std::size_t> piece = std::nullopt);
    /// False if it could not be kept.
    bool store(const CacheKey& module, const Compiled& compiled, std::optional<std::size_t> piece = std::nullopt);
    void drop_pieces(const CacheKey& module, std::size_t count);

private:
    /// What tells this build of the compiler from others. Empty if there is to be no cache.
    const std::vector<std::byte>& compiler_build();
    /// A directory that is unusable stays so, and one warning is enough.
    void complain(const std::exception& error);

    const ServiceOptions& options_;
    std::function<void(const std::string&)> warn_;
    std::once_flag identified_;
    std::vector<std::byte> compiler_build_;
    std::atomic<bool> complained_ = false;
    std::uint64_t allowance_ = 0;  // How much may be stored before the directory is measured again.
};

}  // namespace oribi::service
