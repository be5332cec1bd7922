#pragma once

#include "compiler/service/compile_service.hpp"
#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <future>
#include <thread>

namespace oribi::service {

/// See mock_compiler.cpp for what `order` may say.
inline Request request(const std::string& order, const std::vector<std::uint32_t>& body_sizes = {10},
                       int priority = 0) {
    const Bytes bytes = std::as_bytes(std::span{order});
    return {.wasm = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end()),
            .pieces = split(body_sizes),
            .priority = priority};
}

struct Submission {
    Submission(CompileService& service, Request request)
        : ticket{service.submit(std::move(request), [this](const Compiled& compiled) { done.set_value(compiled); })} {}

    Compiled get() { return done.get_future().get(); }

    std::promise<Compiled> done;
    std::unique_ptr<Ticket> ticket;
};

struct MockFunction {
    std::int32_t displacement;
    pid_t pid;
    std::uint32_t modules;
    std::uint32_t optimised;
};

inline MockFunction function_of(const Compiled& compiled, std::size_t index = 0) {
    if (!compiled.image) throw std::runtime_error{compiled.reason};
    MockFunction function{};
    std::memcpy(&function, &compiled.image->code.at(compiled.image->symbols.at(index).offset), sizeof function);
    return function;
}

/// A service with one mock worker.
class MockServiceTest : public testing::Test {
protected:
    /// With `options` as they now are.
    void restart() { service = std::make_unique<CompileService>(options); }
    void SetUp() override { restart(); }

    Compiled compile(Request request) { return Submission{*service, std::move(request)}.get(); }

    /// Keeps a worker busy until `open_gate`.
    Request gated() { return request("await " + (folder / "gate").string()); }
    void await_worker_at_gate() const {
        while (!exists(folder / "gate.reached")) std::this_thread::yield();
    }
    void open_gate() { folder.write("gate", ""); }

    test::TempDir folder;
    std::vector<std::string> log;
    ServiceOptions options{MOCK_COMPILER, 1,
                           [this](bool /*warning*/, std::string_view text) { log.emplace_back(text); }};
    std::unique_ptr<CompileService> service;
};

}  // namespace oribi::service
