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
    Interest(int priority, std::function<void(const Compiled&)> done) : priority{priority}, done_{std::move(done)} {}

    /// Runs the callback, unless it has run or is withdrawn.
    void deliver(const Compiled& compiled);
    /// Waits if another thread is in the callback. False if it was not open.
    bool withdraw() noexcept;

    [[nodiscard]] bool open() const noexcept { return open_; }

    std::atomic<std::int64_t> priority;
    std::atomic<double> progress = 0;

private:
    std::recursive_mutex mutex_;  // Held through the callback, which may withdraw.
    std::function<void(const Compiled&)> done_;
    std::atomic<bool> open_ = true;
};

/// The compilation of one module, for all who asked for it: which pieces are yet to start, and the images of those that
/// are done.
class Job {
public:
    Job(const CacheKey& key, Request request, std::shared_ptr<Interest> interest);

    [[nodiscard]] const CacheKey& key() const noexcept { return key_; }

    /// Takes over the interests of a job with the same key.
    void absorb(const Job& duplicate);

    /// The highest among those who still wait. Nothing if nobody does.
    [[nodiscard]] std::optional<std::int64_t> priority();

    /// The heaviest piece that has not started, so that no long one is left for last.
    [[nodiscard]] std::optional<std::size_t> start_piece();

    [[nodiscard]] bool optimises() const noexcept { return request_.options.optimise; }
    [[nodiscard]] Task task(std::size_t piece, bool optimise, bool with_source) const;

    /// Of the pieces that are done.
    [[nodiscard]] std::uint64_t code_bytes() const noexcept { return code_bytes_; }

    /// Notes that a piece goes without optimisation. `lasting` if another process would fare the same.
    void degrade(const std::string& reason, bool lasting);
    [[nodiscard]] bool worth_keeping() const noexcept { return lasting_; }

    /// Keeps a piece's image. After the last it returns the module's, or throws `FormatError`.
    [[nodiscard]] std::optional<Compiled> finish_piece(std::size_t piece, Image image);

    [[nodiscard]] const std::vector<std::shared_ptr<Interest>>& interests() const noexcept { return interests_; }

private:
    CacheKey key_;
    Request request_;
    std::vector<std::shared_ptr<Interest>> interests_;
    std::vector<Piece> pieces_;
    std::vector<std::size_t> unstarted_;  // The lightest first.
    std::vector<Image> images_;
    std::uint64_t weight_ = 0;
    std::uint64_t finished_weight_ = 0;
    std::uint64_t code_bytes_ = 0;
    std::string degraded_;
    bool lasting_ = true;
};

}  // namespace oribi::service
