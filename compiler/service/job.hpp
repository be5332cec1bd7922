#pragma once

#include "compiler/service/code_cache.hpp"
#include "compiler/service/pieces.hpp"
#include "compiler/service/protocol.hpp"

#include <atomic>
#include <mutex>

namespace oribi::service {

/// What a ticket and its job share. Any thread may use it.
class Interest {
public:
    Interest(Request& request, std::function<void(const Compiled&)> done)
        : priority{request.priority},
          whole{!request.on_demand},
          background{request.background},
          done_{std::move(done)},
          on_piece_{std::move(request.on_piece)} {}

    /// Runs the callback, unless it has run or is withdrawn.
    void deliver(const Compiled& compiled);
    void deliver(std::size_t piece, const Image& image);
    /// Cancels the callback, and waits if another thread is in it. Returns false if it had run or was withdrawn before.
    bool withdraw() noexcept;

    [[nodiscard]] bool open() const noexcept { return open_; }

    std::atomic<std::int64_t> priority;
    std::atomic<bool> whole;
    std::atomic<bool> background;
    std::atomic<double> progress = 0;

private:
    std::recursive_mutex mutex_;  // Held through the callback, which may withdraw.
    std::function<void(const Compiled&)> done_;
    std::function<void(std::size_t, const Image&)> on_piece_;
    std::atomic<bool> open_ = true;
};

/// The compilation of one module or excerpt, for all who asked for it: which pieces are yet to start, and the images of
/// those that are done.
class Job {
public:
    Job(const CacheKey& key, const CacheKey& module, Request request, std::shared_ptr<Interest> interest);

    [[nodiscard]] const CacheKey& key() const noexcept { return key_; }
    /// Jobs with the same value send the same to a worker. It is nothing for a job that has branch counts of its own.
    [[nodiscard]] std::optional<CacheKey> shared_source() const noexcept {
        return request_.counts.empty() ? std::optional{module_} : std::nullopt;
    }
    [[nodiscard]] bool is_excerpt() const noexcept { return request_.excerpt.has_value(); }

    /// Takes over the interests of a job with the same key.
    void absorb(const Job& duplicate);

    /// Returns the highest priority among the open interests, or nothing if none is open.
    [[nodiscard]] std::optional<std::int64_t> priority();

    [[nodiscard]] bool is_background() const;
    [[nodiscard]] std::size_t piece_count() const noexcept { return request_.pieces.size(); }

    /// Picks the heaviest piece, so that no long one is left for last. It picks none until the module is wanted.
    [[nodiscard]] std::optional<std::size_t> start_piece();

    [[nodiscard]] bool optimises() const noexcept { return request_.options.optimise; }
    [[nodiscard]] Task task(std::size_t piece, bool optimise, bool with_source) const;

    /// The size of the code in the finished pieces.
    [[nodiscard]] std::uint64_t code_bytes() const noexcept { return code_bytes_; }

    /// Notes that a piece goes without optimisation. `lasting` says that another worker would fail in the same way.
    void degrade(const std::string& reason, bool lasting);
    [[nodiscard]] bool worth_keeping() const noexcept { return lasting_; }

    /// Shows an optimised piece to those who wait, and to those who join later.
    void announce(std::size_t piece, const Image& image);
    /// Keeps a piece's image. After the last it returns the module's, or throws `FormatError`.
    [[nodiscard]] std::optional<Compiled> finish_piece(std::size_t piece, Image image);

    [[nodiscard]] const std::vector<std::shared_ptr<Interest>>& interests() const noexcept { return interests_; }

private:
    CacheKey key_;
    CacheKey module_;
    Request request_;
    std::vector<std::shared_ptr<Interest>> interests_;
    std::vector<std::size_t> unstarted_;  // The lightest first.
    std::vector<std::size_t> announced_;
    std::vector<Image> images_;
    std::uint64_t weight_ = 0;
    std::uint64_t finished_weight_ = 0;
    std::uint64_t code_bytes_ = 0;
    std::string degraded_;
    bool lasting_ = true;
};

}  // namespace oribi::service
