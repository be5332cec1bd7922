#pragma once

#include "compiler/service/protocol.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace oribi::service {

/// The main loop of a worker. It answers tasks with a `Compiler` until the service hangs up. Returns the exit status.
/// `confine` runs before the first task is read.
template <class Compiler>
[[nodiscard]] int serve(void (*confine)()) try {
    // A host that is killed must not leave a long compilation behind.
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) throw std::runtime_error{"cannot tie the worker to its host"};
    // The worker sets this limit itself, since a sanitizer's runtime reads it and writes it back as the program starts.
    if (const rlimit none{}; ::setrlimit(RLIMIT_CORE, &none) != 0)
        throw std::runtime_error{"cannot turn off core dumps"};

    // LLVM cannot be unwound, so running out of memory ends the process.
    std::set_new_handler([] { std::_Exit(out_of_memory_status); });
    confine();

    std::optional<Compiler> compiler;
    const auto answer = [&](Bytes message) -> Reply {
        try {
            const auto [source, range, listing, query, excerpt] = decode_task(message);
            if (query) return Compiler::source_lines(*query);
            if (source)
                compiler.emplace(std::vector(source->wasm.begin(), source->wasm.end()), source->options,
                                 source->counts);
            if (!compiler) return Failure{"the task names no module"};
            if (listing) return compiler->listing(*listing);
            if (excerpt) return compiler->compile(*excerpt);
            if (range.first > range.end || range.end > compiler->function_count())
                return Failure{"the task names functions that the module lacks"};
            return compiler->compile(range);
        } catch (const std::exception& error) {
            return Failure{error.what()};
        }
    };
    while (const auto task = receive_frame(worker_socket))
        if (!send_frame(worker_socket, frame(answer(task->message())))) break;
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}

}  // namespace oribi::service
