#include "tools/chain/execution/action_runner.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::chain {

void PendingBlock::stamp(Transaction& transaction, FeatureSet features) const {
    const bool blank = features.has(Feature::no_duplicate_deferred_id);
    transaction.expiration = blank ? 0 : static_cast<std::uint32_t>((time() + one_second - 1) / one_second);
    transaction.ref_block_num = blank ? 0 : static_cast<std::uint16_t>(number - 1);
    transaction.ref_block_prefix = blank ? 0 : block_prefix(previous);
}

ActionRunner::ActionRunner(State& state, Contracts& contracts)
    : state_{state}, writable_{&state}, contracts_{contracts}, runner_{contracts.engine(), *this, state.tables} {}

ActionRunner::ActionRunner(const State& state, TableReader& tables, Contracts& contracts)
    : state_{state}, contracts_{contracts}, runner_{contracts.engine(), *this, tables} {
    delivery_.read_only = true;
}

void ActionRunner::begin(const InputTransaction& transaction, Time published, Checks checks, ReceiptLog& log) {
    transaction_ = &transaction;
    published_ = published;
    checks_ = checks;
    delivery_.producing = checks.producing;
    delivery_.deadline =
        bounds && bounds->time ? std::optional{std::chrono::steady_clock::now() + *bounds->time} : std::nullopt;
    fuel_used_ = is_metered_ ? Tariff::transaction_fuel : 0;
    fuel_ever_used_ += fuel_used_;
    fuel_limit_ = bounds ? bounds->fuel : Tariff::no_limit;
    budget = bounds ? MemoryBudget{bounds->memory} : MemoryBudget{};
    // A console is copied several times on its way to a client, and escaping makes it longer still.
    constexpr std::size_t console_share = 16;
    delivery_.console_limit = budget.left / console_share;
    missed_account_.reset();
    log_ = &log;
    start_ = log.mark();
    running_ = 0;
    net = {};
    proposals_ = {};
    quotas_to_check_.clear();
    inline_actions_.clear();
    console_.clear();
    delivery_.console = log.detail >= Detail::console ? &console_ : nullptr;
}

void ActionRunner::run(const ActionList& context_free, const ActionList& actions, std::optional<Name> receiver) {
    const auto for_each = [&](const auto& step) {
        for (const Action& action : context_free) step(action, action.account, true);
        for (const Action& action : actions) step(action, receiver.value_or(action.account), false);
    };
    if (log_->traced()) for_each([&](const Action& action, Name to, bool free) { schedule(action, to, free); });
    TraceNumber count = 0;
    for_each([&](const Action& action, Name to, bool free) {
        run(action, {to, Name{}, log_->traced() ? ++count : 0}, free, 0);
    });
}

void ActionRunner::limit_cpu(std::uint64_t cpu) {
    if (bounds && bounds->tariff) fuel_limit_ = std::min(fuel_limit_, bounds->tariff->fuel_for(cpu));
}

void ActionRunner::trace_failure(const Failure& failure) {
    if (running_ != 0) end_trace().failure = failure;
}

ActionTrace& ActionRunner::end_trace() {
    ActionTrace& trace = log_->actions[start_.actions + std::exchange(running_, 0) - 1];
    const Bytes deltas = log_->arena.copy(std::as_bytes(std::span{ram_deltas_}));
    trace.ram_deltas = {reinterpret_cast<const RamDelta*>(deltas.data()), ram_deltas_.size()};
    trace.console = log_->arena.copy(std::as_bytes(std::span{console_}));
    delivery_.console_limit -= std::min(delivery_.console_limit, console_.size());
    console_.clear();
    if (is_metered_) {
        const std::uint64_t fuel = fuel_used_ - fuel_before_;
        // Only the transaction's own actions are among its bytes.
        trace.expense = {fuel, (bounds ? bounds->tariff : std::nullopt).value_or(Tariff{}).cpu_for(fuel),
                         net.bytes - net_before_ + (trace.creator == 0 ? packed_size(trace.action) : 0)};
        for (const RamDelta& delta : ram_deltas_) trace.expense.ram += delta.bytes;
    }
    return trace;
}

void ActionRunner::finish() {
    if (proposals_.producers) state().edit(state_.proposals).producers = std::move(proposals_.producers);
    if (proposals_.finalizers) {
        state().edit(state_.proposals).finalizers = std::move(proposals_.finalizers);
        if (state_.proposal.block) state_.modifying(Singleton::properties);
        state().edit(state_.proposal) = {};
    }
    for (const Account* account : quotas_to_check_) {
        const std::int64_t quota = account->latest_limits().ram_bytes;
        require(quota < 0 || account->ram_usage <= static_cast<std::uint64_t>(quota), ErrorCode::ram_usage_exceeded,
                "account ", account->name, " has insufficient ram: it needs ", account->ram_usage, " bytes but has ",
                quota);
    }
}

void ActionRunner::run(const Action& action, Recipient first, bool context_free, std::uint32_t depth) {
    using Clock = std::chrono::steady_clock;
    const auto now = [&] { return log_->detail >= Detail::timing ? Clock::now() : Clock::time_point{}; };
    const std::size_t first_inline = inline_actions_.size();
    const Account& contract = state_.account(action.account);
    runner_.begin_action();
    delivery_.action = action;
    delivery_.context_free = context_free;
    recipients_.clear();
    recipients_.push_back(first);
    // Deliveries extend the list.
    for (std::size_t i = 0; i < recipients_.size(); ++i) {
        const Clock::time_point start = now();
        running_ = recipients_[i].trace;
        delivery_.receiver = recipients_[i].receiver;
        delivery_.sender = recipients_[i].sender;
        return_value_.clear();
        ram_deltas_.clear();
        missed_account_.reset();
        if (is_metered_) [[unlikely]] {
            fuel_before_ = fuel_used_;
            net_before_ = net.bytes;
            use_fuel(Tariff::delivery_fuel);
        }
        const Account& receiver = delivery_.receiver == action.account ? contract : state_.account(delivery_.receiver);
        if (!context_free || checks_.authority) deliver(receiver);
        write_receipt(receiver, contract);
        if (running_ != 0) [[unlikely]] {
            ActionTrace& trace = end_trace();
            trace.receipt = static_cast<std::uint32_t>(log_->receipts.size() - 1 - start_.receipts);
            trace.depth = depth;
            trace.elapsed = now() - start;
        }
    }
    if (inline_actions_.size() != first_inline) run_inline_actions(first_inline, depth);
}

void ActionRunner::run_inline_actions(std::size_t first, std::uint32_t depth) {
    require(depth < state_.parameters.config.max_inline_action_depth, ErrorCode::transaction_exception,
            "max inline action depth per transaction reached: it is ", depth);
    const std::size_t end = inline_actions_.size();
    for (const bool context_free : {true, false}) {
        for (std::size_t i = first; i < end; ++i) {
            const Inline next = inline_actions_[i];
            if (next.context_free == context_free)
                run(next.action, {next.action.account, next.sender, next.trace}, context_free, depth + 1);
        }
    }
    inline_actions_.resize(first);
}

void ActionRunner::deliver(const Account& receiver) {
    const Action& action = delivery_.action;
    // Many short deliveries can each end before a timer would stop them.
    require(!delivery_.deadline || std::chrono::steady_clock::now() < *delivery_.deadline,
            ErrorCode::deadline_exception, "the transaction ran past its deadline");
    delivery_.privileged = receiver.privileged;
    bool reaches_code = true;
    if (receiver.name == system_account && action.account == system_account) {
        if (is_metered_ && action.name == "setcode"_n) use_fuel(Tariff::setcode_byte_fuel * action.data.size());
        run_native_action(*this, action);
        reaches_code = action.name != "setcode"_n || state_.features.has(Feature::forward_setcode);
    }
    if (receiver.code && reaches_code) {
        const antelope::Contract& contract = contracts_.get(*receiver.code, receiver.name);
        if (delivery_.deadline) *delivery_.deadline += contracts_.take_time_waited();
        run_code(contract);
    }
    if (!ram_deltas_.empty() && !delivery_.privileged && state_.features.has(Feature::ram_restrictions))
        check_ram_restrictions();
}

void ActionRunner::run_code(const antelope::Contract& contract) {
    if (is_metered_) [[unlikely]] {
        use_fuel(Tariff::code_fuel);
        delivery_.fuel = fuel_limit_ - fuel_used_;
    }
    try {
        if (runner_.deliver(contract, delivery_).interpreted) ++log_->interpreted;
    } catch (const Error& error) {
        if (is_metered_) use_fuel(runner_.fuel_used());
        if (is_out_of_fuel(error)) run_out_of_fuel(*error.trap());
        throw;
    }
    if (is_metered_) [[unlikely]]
        use_fuel(runner_.fuel_used());
}

void ActionRunner::use_fuel(std::uint64_t fuel) {
    const std::uint64_t taken = std::min(fuel, fuel_limit_ - std::min(fuel_limit_, fuel_used_));
    fuel_used_ += taken;
    fuel_ever_used_ += taken;
    if (taken != fuel) run_out_of_fuel({.kind = TrapKind::out_of_fuel});
}

void ActionRunner::run_out_of_fuel(Trap trap) const {
    trap.detail = bounds && bounds->tariff
                      ? concat("the transaction may use ", bounds->tariff->cpu_for(fuel_limit_), " us of CPU")
                      : concat("the transaction may use ", fuel_limit_, " fuel");
    throw Error{std::move(trap)};
}

void ActionRunner::check_ram_restrictions() const {
    constexpr ErrorCode code = ErrorCode::unauthorized_ram_usage_increase;
    const Name receiver = delivery_.receiver;
    for (const RamDelta& delta : ram_deltas_) {
        const Name account = delta.account;
        if (delta.bytes <= 0 || account == receiver) continue;
        require(receiver == delivery_.action.account, code, receiver,
                " cannot increase RAM usage of another account within a notify context: ", account);
        require(delivery_.action.authorized_by(account), code, receiver,
                " cannot increase RAM usage of another account that has not authorized the action: ", account);
    }
}

void ActionRunner::write_receipt(const Account& receiver, const Account& contract) {
    if (writable_ != nullptr) state_.modifying(receiver, AccountPart::metadata);
    // A read-only transaction has no sequence numbers.
    const auto advance = [&](const std::uint64_t& sequence) {
        return writable_ != nullptr ? ++writable_->edit(sequence) : 0;
    };
    log_->receipts.push_back({
        .receiver = receiver.name,
        .action = delivery_.action,
        .global_sequence = advance(state_.global_sequence),
        .recv_sequence = advance(receiver.recv_sequence),
        .auth_sequence = writable_ != nullptr ? advance_auth_sequences() : std::span<const AuthSequence>{},
        .code_sequence = {static_cast<std::uint32_t>(contract.code_sequence)},
        .abi_sequence = {static_cast<std::uint32_t>(contract.abi_sequence)},
        .return_value = return_value_.empty() ? Bytes{} : log_->arena.copy(return_value_),
    });
}

std::span<const AuthSequence> ActionRunner::advance_auth_sequences() {
    const std::span<const PermissionLevel> levels = delivery_.action.authorization;
    auto* const first =
        reinterpret_cast<AuthSequence*>(log_->arena.allocate(levels.size() * sizeof(AuthSequence)).data());
    AuthSequence* last = first;
    for (const PermissionLevel& level : levels) {
        const Account& actor = state_.account(level.actor);
        state_.modifying(actor, AccountPart::metadata);
        new (last++) AuthSequence{level.actor, ++writable_->edit(actor.auth_sequence)};
    }
    if (levels.size() > 1) {
        // An actor that is listed twice appears once, with the later value.
        std::sort(first, last, [](AuthSequence a, AuthSequence b) {
            return a.actor != b.actor ? a.actor < b.actor : a.sequence > b.sequence;
        });
        last = std::unique(first, last, [](AuthSequence a, AuthSequence b) { return a.actor == b.actor; });
    }
    return {first, last};
}

}  // namespace oribi::chain
