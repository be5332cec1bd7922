#include "executor/core/tiers/tiers.hpp"

#include "executor/core/api/engine_state.hpp"
#include "executor/core/run/run.hpp"
#include "support/cpu.hpp"

namespace oribi::core {

void Tiers::ask(auto use) {
    const std::lock_guard asking{ticket_mutex_};
    if (const std::lock_guard lock{mutex_}; cancelled_ || status_.state != CompileState::compiling) return;
    if (!ticket_)
        ticket_ = engine_.service().submit(request_, [this](const service::Compiled& compiled) { finish(compiled); });
    use(*ticket_);
}

void Tiers::start(service::Request request, const std::function<void()>& validate) {
    request_ = std::move(request);
    if (strategy_ == Strategy::aot || strategy_ == Strategy::tiered) {
        status_.state = CompileState::compiling;
        request_.missed = engine_.service().key_of(request_);
        if (const auto cached = engine_.service().cached(*request_.missed)) finish(*cached);
    }
    if (ready_ != nullptr) return;
    validate();
    const bool has_baseline = (strategy_ == Strategy::tiered || strategy_ == Strategy::baseline) && start_baseline();
    // The interpreter counts no heat and is slow, so a module without baseline code goes to LLVM at once.
    request_.background = request_.on_demand = has_baseline;
    if (!has_baseline) want_all();
}

bool Tiers::start_baseline() try {
    if (!baseline::accepts(module_)) throw std::runtime_error{"its code would be out of proportion to its size"};
    const bool counts_heat = status_.state == CompileState::compiling;
    if (counts_heat) {
        by_piece_ = module_.traits().tiers_by_piece;
        heat_.emplace(request_.pieces, by_piece_, available_cores() > 1);
        looked_for_ = std::vector<std::atomic<bool>>(request_.pieces.size());
        arrived_.resize(request_.pieces.size());
    }
    if (by_piece_) request_.on_piece = [this](std::size_t piece, const service::Image& image) { adopt(piece, image); };
    baseline_ = std::make_unique<BaselineCode>(
        baseline::Links{.module = module_, .resolve = resolve, .on_tick = counts_heat ? on_tick : nullptr},
        by_piece_ ? request_.pieces.size() : 0, engine_.code_space());
    ready_ = baseline_.get();
    return true;
} catch (const std::runtime_error& error) {
    request_.on_piece = nullptr;
    by_piece_ = false;
    engine_.log(LogLevel::warning, std::string{"a module starts on the interpreter: "} + error.what());
    return false;
}

std::size_t Tiers::piece_of(std::uint32_t function) const noexcept {
    const auto end_of = [](const service::Piece& piece) { return piece.range.end; };
    return std::ranges::upper_bound(request_.pieces, function - module_.imported_functions, {}, end_of) -
           request_.pieces.begin();
}

const void* Tiers::baseline_code(std::uint32_t target, const GiveUp& give_up) {
    if (by_piece_) look_for_cached_piece(target);
    return baseline_->resolve(target, give_up);
}

const void* Tiers::resolve(layout::Instance* shared, const baseline::Target* target) noexcept try {
    Tiers& self = Instance::of(*shared).module->tiers();
    Run& run = Run::of(*shared->caller);
    return self.baseline_code(self.baseline_->index_of(target), [&] { return run.gives_up_compiling(); });
} catch (...) {
    Run::of(*shared->caller).set_exception();
    return nullptr;
}

void Tiers::look_for_cached_piece(std::uint32_t function) {
    const std::size_t piece = piece_of(function);
    if (piece == request_.pieces.size() || looked_for_[piece].exchange(true) || !request_.options.optimise) return;
    if (const auto cached = engine_.service().cached(*request_.missed, piece)) adopt(piece, *cached->image);
}

void Tiers::on_tick(layout::Instance* shared, std::uint32_t function) noexcept try {
    shared->countdown = Heat::work_per_tick;
    Tiers& self = Instance::of(*shared).module->tiers();
    const std::size_t piece = self.piece_of(function);
    const Heat::Verdict hot = self.heat_->add_tick(piece);
    if (hot.piece) self.ask([&](service::Ticket& ticket) { ticket.want(piece, *hot.piece); });
    if (hot.module) self.want_all(*hot.module);
} catch (...) {  // NOLINT(bugprone-empty-catch): the result must not depend on the tier. It asks again when hotter.
}

void Tiers::adopt(std::size_t piece, const service::Image& image) {
    try {
        baseline_->adopt(piece, image);
    } catch (const std::exception& error) {
        engine_.log(LogLevel::warning, std::string{"a piece stays on baseline code: "} + error.what());
    }
    // Once every piece is adopted, asking for the whole module only links them, which speeds up the next load.
    if (baseline_->adopted() == request_.pieces.size()) want_all();
    const std::lock_guard lock{mutex_};
    arrived_[piece] = true;
    changed_.notify_all();
}

void Tiers::finish(const service::Compiled& compiled) {
    CompileStatus status{CompileState::failed, 1, compiled.from_cache, compiled.cached, compiled.reason};
    try {
        if (compiled.image) {
            optimised_ = std::make_unique<NativeCode>(*compiled.image, module_.functions.size(), module_.types.size());
            ready_.store(optimised_.get(), std::memory_order_release);
            status.state = compiled.optimised ? CompileState::optimised : CompileState::unoptimised;
            status.slow_functions = compiled.image->slow_functions;
            if (!write_perf_map(module_, compiled.image->symbols, optimised_->base()))
                engine_.log(LogLevel::warning, "cannot write the map for perf");
        }
    } catch (const std::exception& error) {
        status.reason = error.what();
    }
    if (status.state == CompileState::failed) {
        const std::string where = strategy_ == Strategy::aot ? "the interpreter" : "its first tier";
        engine_.log(LogLevel::warning, "a module stays on " + where + ": " + status.reason);
    }
    const std::lock_guard lock{mutex_};
    status_ = std::move(status);
    changed_.notify_all();
}

Tier Tiers::tier() const noexcept {
    const Code* const code = ready_;
    return code == nullptr ? Tier::interpreter : code == baseline_.get() ? Tier::baseline : Tier::optimised;
}

CompileStatus Tiers::status() {
    const std::scoped_lock lock{ticket_mutex_, mutex_};
    CompileStatus status = status_;
    if (status.state != CompileState::compiling) return status;
    if (!wants_all_) status.state = CompileState::idle;
    if (ticket_) status.progress = ticket_->progress();
    return status;
}

void Tiers::want_all(unsigned heat) {
    ask([&](service::Ticket& ticket) {
        wants_all_ = true;
        ticket.want_all(std::int64_t{request_.priority} + heat);
    });
}

bool Tiers::wait_until(Clock::time_point deadline) {
    ask([&](service::Ticket& ticket) {
        wants_all_ = true;
        ticket.hurry();
    });
    std::unique_lock lock{mutex_};
    return changed_.wait_until(lock, deadline, [&] { return status_.state != CompileState::compiling; });
}

bool Tiers::wait(const GiveUp& give_up) {
    // A signal handler cannot wake a condition variable, so the wait polls whether the run has been stopped.
    constexpr std::chrono::milliseconds between_looks{1};
    while (!wait_until(Clock::now() + between_looks))
        if (give_up()) return false;
    return true;
}

void Tiers::optimise(std::uint32_t function) {
    if (!by_piece_) return (void)wait_until(never);
    const std::size_t piece = piece_of(function);
    if (piece == request_.pieces.size()) return;
    ask([&](service::Ticket& ticket) { ticket.want(piece, 0); });
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return arrived_[piece] || status_.state != CompileState::compiling; });
}

void Tiers::cancel() {
    std::unique_lock asking{ticket_mutex_};
    cancelled_ = true;
    std::unique_ptr<service::Ticket> ticket = std::move(ticket_);
    // Dropping the ticket waits for the callbacks, whose log sink may ask for the status.
    asking.unlock();
    ticket.reset();
    const std::lock_guard lock{mutex_};
    if (status_.state == CompileState::compiling) status_ = {.reason = "the compilation was cancelled"};
    changed_.notify_all();
}

}  // namespace oribi::core
