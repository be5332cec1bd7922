#pragma once

#include "compiler/service/compile_service.hpp"
#include "compiler/service/pieces.hpp"
#include "compiler/service/protocol.hpp"

#include <atomic>
#include <mutex>

namespace oribi::service {

/// What a ticket and its job share. Any thread may use it.
class Interest {
public:
    explicit Interest(std::function<void(const Compiled&)> done) : done_{std::move(done)} {}

    /// Runs the callback, unless it has run or is withdrawn.
    void deliver(const Compiled& compiled);
    /// Waits if another thread is in the callback.
    void withdraw() noexcept;

    [[nodiscard]] bool open() const noexcept { return open_; }

    std::atomic<double> progress = 0;

private:
    std::recursive_mutex mutex_;  // Held through the callback, which may withdraw.
    std::function<void(const Compiled&)> done_;
    std::atomic<bool> open_ = true;
};

/// The compilation of one module: which pieces are yet to start, and the images of those that are done.
class Job {
public:
    Job(Request request, std::shared_ptr<Interest> interest);

    [[nodiscard]] int priority() const noexcept { return request_.priority; }

    /// Somebody still waits for its result.
    [[nodiscard]] bool wanted() const noexcept { return interest_->open(); }

    /// The heaviest piece that has not started, so that no long one is left for last.
    [[nodiscard]] std::optional<std::size_t> start_piece();

    [[nodiscard]] Task task(std::size_t piece, bool with_source) const;

    /// Keeps a piece's image. After the last it returns the module's, or throws `FormatError`.
    [[nodiscard]] std::optional<Compiled> finish_piece(std::size_t piece, Image image);

    void deliver(const Compiled& compiled) { interest_->deliver(compiled); }

private:
    Request request_;
    std::shared_ptr<Interest> interest_;
    std::vector<Piece> pieces_;
    std::vector<std::size_t> unstarted_;  // The lightest first.
    std::vector<Image> images_;
    std::uint64_t weight_ = 0;
    std::uint64_t finished_weight_ = 0;
};

}  // namespace oribi::service
