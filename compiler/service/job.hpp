#pragma once

#include "compiler/service/code_cache.hpp"
#include "compiler/service/pieces.hpp"
#include "compiler/service/protocol.hpp"

#include <atomic>
#include <map>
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
    /// Waits if another thread is in the callback. False if it was not open.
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

    [[nodiscard]] bool is_background() const;
    [[nodiscard]] std::size_t piece_count() const noexcept { return request_.pieces.size(); }

    void want(std::size_t piece, std::uint64_t heat);
    /// The hottest piece that is wanted. Or, if all are, the heaviest, so that no long one is left for last.
    [[nodiscard]] std::optional<std::size_t> start_piece();

    [[nodiscard]] bool optimises() const noexcept { return request_.options.optimise; }
    [[nodiscard]] Task task(std::size_t piece, bool optimise, bool with_source) const;

    /// Of the pieces that are done.
    [[nodiscard]] std::uint64_t code_bytes() const noexcept { return code_bytes_; }

    /// Notes that a piece goes without optimisation. `lasting` if another process would fare the same.
    void degrade(const std::string& reason, bool lasting);
    [[nodiscard]] bool worth_keeping() const noexcept { return lasting_; }

    /// Shows an optimised piece to those who wait, and to those who join later.
    void announce(std::size_t piece, const Image& image);
    /// Keeps a piece's image. After the last it returns the module's, or throws `FormatError`.
    [[nodiscard]] std::optional<Compiled> finish_piece(std::size_t piece, Image image);

    [[nodiscard]] const std::vector<std::shared_ptr<Interest>>& interests() const noexcept { return interests_; }

private:
    CacheKey key_;
    Request request_;
    std::vector<std::shared_ptr<Interest>> interests_;
    std::vector<std::size_t> unstarted_;           // The lightest first.
    std::map<std::size_t, std::uint64_t> wanted_;  // The heat of some of those.
    std::vector<std::size_t> announced_;
    std::vector<Image> images_;
    std::uint64_t weight_ = 0;
    std::uint64_t finished_weight_ = 0;
    std::uint64_t code_bytes_ = 0;
    std::string degraded_;
    bool lasting_ = true;
};

}  // namespace oribi::service
