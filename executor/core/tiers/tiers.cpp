#include "executor/core/tiers/tiers.hpp"

#include "executor/core/api/engine_state.hpp"
#include "executor/core/run/run.hpp"
#include "support/cpu.hpp"

namespace oribi::core {

void Tiers::ask(auto use) {
    const std::lock_guard asking{ticket_mutex_};
    if (const std::lock_guard lock{mutex_}; cancelled_ || status_.state != CompileState::compiling) return;
    if (!ticket_) {
        stop_counting();
        ticket_ = engine_.service().submit(request_, [this](const service::Compiled& compiled) { finish(compiled); });
    }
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
    if (heat_ && !excerpts_ && engine_.options().counts_branches_from_start) start_counting();
}

bool Tiers::start_baseline() try {
    if (!baseline::accepts(module_)) throw std::runtime_error{"its code would be out of proportion to its size"};
    if (status_.state == CompileState::compiling) heat_.emplace(module_, available_cores() > 1);
    baseline_ = make_baseline(false);
    if (heat_ && module_.traits().tiers_by_function) {
        looked_for_ = std::vector<std::atomic<bool>>(request_.pieces.size());
        request_.on_piece = [this](std::size_t piece, const service::Image& image) { adopt(piece, image); };
        excerpts_.emplace(engine_, request_, *baseline_, notebook_);
    }
    ready_ = baseline_.get();
    return true;
} catch (const std::runtime_error& error) {
    heat_.reset();
    engine_.log(LogLevel::warning, std::string{"a module starts on the interpreter: "} + error.what());
    return false;
}

std::unique_ptr<BaselineCode> Tiers::make_baseline(bool counts_branches) {
    const baseline::Links links{.module = module_,
                                .resolve = resolve,
                                .on_tick = heat_ ? on_tick : nullptr,
                                .notebook = &notebook_,
                                .counts_branches = counts_branches};
    return std::make_unique<BaselineCode>(links, request_.pieces.size(), engine_.code_space());
}

void Tiers::start_counting() {
    const std::lock_guard asking{ticket_mutex_};
    if (counting_ || ticket_ || cancelled_) return;
    counting_ = make_baseline(true);
    ready_ = counting_.get();
}

void Tiers::stop_counting() {
    if (!counting_) return;
    notebook_.read_counts([&](std::uint32_t site, std::uint32_t outcome, std::uint64_t count) {
        request_.counts.push_back({site, outcome, count});
    });
    ready_ = baseline_.get();
}

std::size_t Tiers::piece_of(std::uint32_t function) const noexcept {
    const auto end_of = [](const service::Piece& piece) { return piece.range.end; };
    return std::ranges::upper_bound(request_.pieces, function - module_.imported_functions, {}, end_of) -
           request_.pieces.begin();
}

const void* Tiers::code_of(BaselineCode& code, std::uint32_t target, const GiveUp& give_up) {
    if (excerpts_) look_for_cached_piece(target);
    return code.resolve(target, give_up);
}

const void* Tiers::resolve(layout::Instance* shared, const baseline::Target* target) noexcept try {
    const Instance& instance = Instance::of(*shared);
    Tiers& self = instance.module->tiers();
    BaselineCode& code = instance.code == self.baseline_.get() ? *self.baseline_ : *self.counting_;
    Run& run = Run::of(*shared->caller);
    return self.code_of(code, code.index_of(target), [&] { return run.gives_up_compiling(); });
} catch (...) {
    Run::of(*shared->caller).set_exception();
    return nullptr;
}

void Tiers::look_for_cached_piece(std::uint32_t function) {
    const std::size_t piece = piece_of(function);
    if (piece == request_.pieces.size() || looked_for_[piece].exchange(true) || !request_.options.optimise) return;
    if (const auto cached = engine_.service().cached(*request_.missed, piece)) adopt(piece, *cached->image);
}

const baseline::Target* Tiers::on_tick(layout::Instance* shared, std::uint32_t function, std::uint32_t loop) noexcept
    try {
    const Instance& instance = Instance::of(*shared);
    Tiers& self = instance.module->tiers();
    // Otherwise the frame has come only because `leaving` named it.
    const bool is_tick = shared->countdown < 0;
    if (is_tick) shared->countdown = self.is_hot_ ? 0 : Heat::work_per_tick;
    if (!self.excerpts_) {
        self.tick_in_module(instance.code);
        return nullptr;
    }
    if (shared->leaving == function + 1) shared->leaving = 0;
    if (const baseline::Target* const target = self.leave_loop(*shared, function, loop)) return target;
    if (is_tick) self.tick_in_function(function, loop);
    return nullptr;
} catch (...) {
    // The result must not depend on the tier, so the frame goes on as it is. It asks again when it is hotter.
    return nullptr;
}

void Tiers::tick_in_module(const Code* code) {
    const bool counts_branches = code != baseline_.get();
    if (is_hot_ && !is_hot_()) return;
    if (const std::optional<unsigned> heat = heat_->add_tick_to_module(counts_branches))
        want_all(*heat);
    else if (!counts_branches && heat_->is_warm())
        start_counting();
}

void Tiers::tick_in_function(std::uint32_t function, std::uint32_t loop) {
    if (is_hot_) {
        if (!is_hot_()) return;
        excerpts_->want(function, loop, 0);
        return excerpts_->wait(function);
    }
    const std::optional<unsigned> heat = heat_->add_tick(function);
    if (!heat) return;
    if (!request_.options.optimise) return want_all(*heat);
    excerpts_->want(function, loop, *heat + 1);
    if (!has_hot_function_.exchange(true))
        ask([&](service::Ticket& ticket) { ticket.want_all_after(heat_->patience()); });
}

const baseline::Target* Tiers::leave_loop(layout::Instance& shared, std::uint32_t function, std::uint32_t loop) {
    const Excerpts::Way way = loop != 0 ? excerpts_->way_from(function, loop) : Excerpts::Way{};
    if (way.at_outer_loop) shared.leaving = function + 1;
    if (way.target == nullptr) return nullptr;
    const wasm::Body& body = module_.body_of(function);
    std::vector<std::byte>& room = Instance::of(shared).handed_over;
    room.resize(
        layout::handed_over_offset(notebook_.find(function)->locals.size() + body.max_operands, body.has_vectors));
    std::memcpy(room.data(), &loop, sizeof loop);
    shared.handed_over = room.data();
    frames_moved_.fetch_add(1, std::memory_order_relaxed);
    return way.target;
}

void Tiers::adopt(std::size_t piece, const service::Image& image) {
    try {
        baseline_->adopt_piece(piece, image);
    } catch (const std::exception& error) {
        engine_.log(LogLevel::warning, std::string{"a piece stays on baseline code: "} + error.what());
    }
    // Once every piece is adopted, asking for the whole module only links them, which speeds up the next load.
    if (baseline_->has_every_piece()) want_all();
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
    return code == nullptr                                      ? Tier::interpreter
           : dynamic_cast<const BaselineCode*>(code) != nullptr ? Tier::baseline
                                                                : Tier::optimised;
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
    if (!excerpts_) return (void)wait_until(never);
    if (function < module_.imported_functions) return;
    excerpts_->want(function, 0, 0);
    excerpts_->wait(function);
}

void Tiers::cancel() {
    if (excerpts_) excerpts_->cancel();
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
