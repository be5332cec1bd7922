#include "tools/wat/wabt_support.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wabt/binary-writer.h>
#include <wabt/stream.h>

#include <cstdio>
#include <span>
#include <stdexcept>
#include <system_error>

namespace oribi::text {

std::vector<std::byte> encode(const wabt::Module& module) {
    wabt::MemoryStream out;
    wabt::WriteBinaryOptions options;
    options.write_debug_names = true;
    require_parsed(wabt::WriteBinaryModule(&out, &module, options), {});
    const auto bytes = std::as_bytes(std::span{out.output_buffer().data});
    return {bytes.begin(), bytes.end()};
}

void require_parsed(wabt::Result result, const wabt::Errors& errors) {
    if (errors.empty() && Succeeded(result)) return;
    if (errors.empty()) throw std::invalid_argument{"the text cannot be assembled"};
    const wabt::Error& first = errors.front();
    throw std::invalid_argument{"line " + std::to_string(first.loc.line) + ", column " +
                                std::to_string(first.loc.first_column) + ": " + first.message};
}

wabt::Features wasm3_features() {
    wabt::Features features;
    features.enable_tail_call();
    features.enable_memory64();
    features.enable_multi_memory();
    features.enable_extended_const();
    features.enable_relaxed_simd();
    features.enable_exceptions();
    features.enable_threads();
    return features;
}

namespace {

// The child's exit status says what it wrote.
constexpr int wrote_result = 0;
constexpr int wrote_error = 100;

[[noreturn]] void work_and_exit(const std::function<std::vector<std::byte>()>& work, std::FILE* out) noexcept {
    // A crash here is an answer: it needs no core dump and no last words.
    ::prctl(PR_SET_DUMPABLE, 0);
    ::close(STDERR_FILENO);
    const auto finish = [&](std::span<const std::byte> bytes, int status) {
        const bool written = std::fwrite(bytes.data(), 1, bytes.size(), out) == bytes.size() && std::fflush(out) == 0;
        ::_exit(written ? status : EXIT_FAILURE);
    };
    try {
        finish(work(), wrote_result);
    } catch (const std::exception& error) {
        finish(std::as_bytes(std::span{std::string_view{error.what()}}), wrote_error);
    }
    std::abort();
}

void check(bool succeeded) {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), "running the text assembler"};
}

}  // namespace

std::vector<std::byte> in_child_process(const std::function<std::vector<std::byte>()>& work) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{::fdopen(::memfd_create("wat", MFD_CLOEXEC), "w+b"),
                                                               std::fclose};
    check(file != nullptr);
    const pid_t child = ::fork();
    check(child >= 0);
    if (child == 0) work_and_exit(work, file.get());

    int status = 0;
    while (::waitpid(child, &status, 0) != child) check(errno == EINTR);
    if (!WIFEXITED(status) || (WEXITSTATUS(status) != wrote_result && WEXITSTATUS(status) != wrote_error))
        throw std::invalid_argument{"the text nests too deep, or has a form that the assembler cannot read"};

    const off_t size = ::lseek(::fileno(file.get()), 0, SEEK_END);
    check(size >= 0);
    std::vector<std::byte> bytes(size);
    check(::pread(::fileno(file.get()), bytes.data(), bytes.size(), 0) == size);
    if (WEXITSTATUS(status) == wrote_error)
        throw std::invalid_argument{std::string{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    return bytes;
}

}  // namespace oribi::text
