#include "compiler/service/job.hpp"

#include <algorithm>
#include <utility>

namespace oribi::service {

// In both, `done` outlives the lock: what it captured may own a ticket or the service.

void Interest::deliver(const Compiled& compiled) {
    decltype(done_) done;
    const std::scoped_lock lock{mutex_};
    if (!open_.exchange(false)) return;
    done.swap(done_);
    progress = 1;
    done(compiled);
}

void Interest::withdraw() noexcept {
    decltype(done_) done;
    const std::scoped_lock lock{mutex_};
    open_ = false;
    done.swap(done_);
}

Job::Job(Request request, std::shared_ptr<Interest> interest)
    : request_{std::move(request)},
      interest_{std::move(interest)},
      pieces_{split(request_.body_sizes)},
      images_(pieces_.size()) {
    for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
        unstarted_.push_back(piece);
        weight_ += pieces_[piece].weight;
    }
    std::ranges::sort(unstarted_, {}, [&](std::size_t piece) { return pieces_[piece].weight; });
}

std::optional<std::size_t> Job::start_piece() {
    if (unstarted_.empty()) return std::nullopt;
    const std::size_t piece = unstarted_.back();
    unstarted_.pop_back();
    return piece;
}

Task Job::task(std::size_t piece, bool with_source) const {
    Task task{.range = pieces_[piece].range};
    if (with_source) task.source = Source{request_.options, *request_.wasm};
    return task;
}

std::optional<Compiled> Job::finish_piece(std::size_t piece, Image image) {
    images_[piece] = std::move(image);
    finished_weight_ += pieces_[piece].weight;
    if (finished_weight_ < weight_) {
        interest_->progress = static_cast<double>(finished_weight_) / static_cast<double>(weight_);
        return std::nullopt;
    }
    return Compiled{.image = std::make_shared<Image>(link(std::exchange(images_, {}))),
                    .optimised = request_.options.optimise};
}

}  // namespace oribi::service
