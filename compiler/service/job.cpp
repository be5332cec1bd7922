#include "compiler/service/job.hpp"

#include <algorithm>
#include <utility>

namespace oribi::service {

// In `deliver` and `withdraw`, `done` is destroyed after the lock is released, because what it captured may own a
// ticket or the service.

void Interest::deliver(const Compiled& compiled) {
    decltype(done_) done;
    const std::scoped_lock lock{mutex_};
    if (!open_.exchange(false)) return;
    done.swap(done_);
    progress = 1;
    done(compiled);
}

void Interest::deliver(std::size_t piece, const Image& image) {
    const std::scoped_lock lock{mutex_};
    if (open_ && on_piece_) on_piece_(piece, image);
}

bool Interest::withdraw() noexcept {
    decltype(done_) done;
    const std::scoped_lock lock{mutex_};
    done.swap(done_);
    return open_.exchange(false);
}

Job::Job(const CacheKey& key, const CacheKey& module, Request request, std::shared_ptr<Interest> interest)
    : key_{key}, module_{module}, request_{std::move(request)}, interests_{std::move(interest)} {
    if (is_excerpt()) request_.pieces.assign(1, {.weight = 1});
    images_.resize(request_.pieces.size());
    for (std::size_t piece = 0; piece < request_.pieces.size(); ++piece) {
        unstarted_.push_back(piece);
        weight_ += request_.pieces[piece].weight;
    }
    std::ranges::sort(unstarted_, {}, [&](std::size_t piece) { return request_.pieces[piece].weight; });
}

void Job::absorb(const Job& duplicate) {
    interests_.insert(interests_.end(), duplicate.interests_.begin(), duplicate.interests_.end());
    for (const auto& interest : duplicate.interests_)
        for (const std::size_t piece : announced_) interest->deliver(piece, images_[piece]);
}

std::optional<std::int64_t> Job::priority() {
    std::erase_if(interests_, [](const auto& interest) { return !interest->open(); });
    std::optional<std::int64_t> highest;
    for (const auto& interest : interests_) highest = std::max(highest, std::optional{interest->priority.load()});
    return highest;
}

bool Job::is_background() const {
    return std::ranges::all_of(interests_, [](const auto& interest) { return interest->background.load(); });
}

std::optional<std::size_t> Job::start_piece() {
    const bool whole = std::ranges::any_of(interests_, [](const auto& interest) { return interest->whole.load(); });
    if (unstarted_.empty() || !whole) return std::nullopt;
    const std::size_t piece = unstarted_.back();
    unstarted_.pop_back();
    return piece;
}

void Job::announce(std::size_t piece, const Image& image) {
    announced_.push_back(piece);
    for (const auto& interest : interests_) interest->deliver(piece, image);
}

Task Job::task(std::size_t piece, bool optimise, bool with_source) const {
    Task task{.range = request_.pieces[piece].range, .excerpt = request_.excerpt};
    if (with_source)
        task.source.emplace(Source{request_.options, *request_.wasm, request_.counts}).options.optimise = optimise;
    return task;
}

void Job::degrade(const std::string& reason, bool lasting) {
    if (degraded_.empty()) degraded_ = reason;
    lasting_ = lasting_ && lasting;
}

std::optional<Compiled> Job::finish_piece(std::size_t piece, Image image) {
    if (is_excerpt()) return Compiled{.image = std::make_shared<Image>(std::move(image)), .optimised = true};
    code_bytes_ += image.code.size();
    images_[piece] = std::move(image);
    finished_weight_ += request_.pieces[piece].weight;
    if (finished_weight_ < weight_) {
        for (const auto& interest : interests_)
            interest->progress = static_cast<double>(finished_weight_) / static_cast<double>(weight_);
        return std::nullopt;
    }
    return Compiled{.image = std::make_shared<Image>(link(std::exchange(images_, {}))),
                    .optimised = optimises() && degraded_.empty(),
                    .reason = degraded_};
}

}  // namespace oribi::service
