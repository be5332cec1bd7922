// A toy node: it keeps balances, lets a contract change them, and undoes an action that fails.
// usage: node CONTRACT.wasm

#include <oribi/oribi.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

using namespace std::chrono_literals;

using Balances = std::array<std::int64_t, 3>;

struct Transfer {
    std::uint64_t from;
    std::uint64_t to;
    std::int64_t amount;
};

/// What the host functions work on during one action.
struct Action {
    Transfer transfer;
    Balances balances;
};

std::int64_t& balance(oribi::Caller& caller, std::uint64_t account) {
    Balances& balances = caller.context<Action>()->balances;
    if (account >= balances.size()) caller.trap(oribi::TrapKind::host, "no such account");
    return balances[account];
}

/// A host function's WebAssembly type follows from its parameters. A span is an address and a length, already checked.
oribi::Imports host_functions() {
    oribi::Imports imports;
    imports.define("env", "read_action", [](oribi::Caller& caller, std::span<std::byte> out) {
        std::memcpy(out.data(), &caller.context<Action>()->transfer, std::min(out.size(), sizeof(Transfer)));
    });
    imports.define("env", "balance",
                   [](oribi::Caller& caller, std::uint64_t account) { return balance(caller, account); });
    imports.define("env", "set_balance", [](oribi::Caller& caller, std::uint64_t account, std::int64_t amount) {
        balance(caller, account) = amount;
    });
    imports.define("env", "fail", [](oribi::Caller& caller, std::span<const char> reason) {
        caller.trap(oribi::TrapKind::host, {reason.data(), reason.size()});
    });
    return imports;
}

void apply(oribi::Executor& executor, const oribi::Function& contract, Transfer transfer, Balances& balances) {
    Action action{transfer, balances};
    const oribi::Outcome outcome =
        executor.run(contract, {}, {.context = &action, .deadline = std::chrono::steady_clock::now() + 200ms});
    if (outcome.ok()) balances = action.balances;

    std::cout << transfer.amount << " from " << transfer.from << " to " << transfer.to << ": ";
    if (outcome.ok())
        std::cout << "done\n";
    else
        std::cout << to_string(outcome.trap->kind) << (outcome.trap->detail.empty() ? "" : ": ") << outcome.trap->detail
                  << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    std::ifstream file{argc == 2 ? argv[1] : "", std::ios::binary};
    if (!file) throw std::invalid_argument{"usage: node CONTRACT.wasm"};
    const std::vector<char> wasm{std::istreambuf_iterator{file}, {}};

    // One engine serves the process, and one executor each thread.
    const oribi::Engine engine{{.log = [](oribi::LogLevel level, std::string_view message) {
        if (level >= oribi::LogLevel::warning) std::cerr << message << '\n';
    }}};
    oribi::Executor executor{engine};
    const oribi::Module module =
        engine.load(std::as_bytes(std::span{wasm}), host_functions(), {.rules = oribi::Rules::antelope});
    const oribi::Function contract = module.function("apply").value();

    // The first action does not wait for the compiler. A node would never wait; this one does, to show native code.
    Balances balances{100, 0, 0};
    apply(executor, contract, {0, 1, 30}, balances);
    const bool native = module.wait().state == oribi::CompileState::optimised;
    std::cout << (native ? "compiled\n" : "not compiled\n");
    for (const Transfer transfer : {Transfer{1, 2, 31}, Transfer{1, 1, 5}, Transfer{1, 2, 10}})
        apply(executor, contract, transfer, balances);

    std::cout << "balances: " << balances[0] << ' ' << balances[1] << ' ' << balances[2] << '\n';
    return native ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
