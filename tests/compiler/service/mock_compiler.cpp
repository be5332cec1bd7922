// A worker whose "module" is a line of text that says how to behave: a verb and perhaps a path.
// Each function becomes a call to function 0, the worker's process id, and how many modules it has been sent.

#include "compiler/service/serve.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <sstream>

namespace {

using namespace oribi::service;

class MockCompiler {
public:
    MockCompiler(const std::vector<std::byte>& wasm, const CodeOptions& options) : features_{options.cpu_features} {
        std::istringstream{std::string{reinterpret_cast<const char*>(wasm.data()), wasm.size()}} >> verb_ >> path_;
        ++modules_;
    }

    [[nodiscard]] std::uint32_t function_count() const { return 1000; }

    [[nodiscard]] Image compile(FunctionRange range) const {
        misbehave();
        Image image;
        for (std::uint32_t index = range.first; index < range.end; ++index) {
            const std::array<std::uint32_t, 3> words{0, static_cast<std::uint32_t>(::getpid()), modules_};
            const auto bytes = std::as_bytes(std::span{words});
            const auto offset = static_cast<std::uint32_t>(image.code.size());
            image.code.insert(image.code.end(), bytes.begin(), bytes.end());
            image.symbols.push_back({Image::SymbolKind::function, index, offset, sizeof words});
            image.calls.push_back({offset, verb_ == "dangle" ? 5000U : 0U, 0});
        }
        if (verb_ == "overreach") image.code.pop_back();
        return image;
    }

    [[nodiscard]] std::string listing(TextKind kind) const {
        misbehave();
        return (kind == TextKind::ir ? "ir " : "assembly ") + features_;
    }

private:
    void misbehave() const {
        if (verb_ == "throw") throw std::runtime_error{"no can do"};
        if (verb_ == "print" || verb_ == "exit") std::fputs("famous words\n", stderr);
        if (verb_ == "exit") ::_exit(7);
        if (verb_ == "die" || (verb_ == "die_once" && std::filesystem::create_directory(path_))) ::raise(SIGKILL);
        if (verb_ == "babble") std::ignore = send_frame(worker_socket, std::vector<std::byte>(64));
        if (verb_ == "await")
            while (!std::filesystem::exists(path_)) ::usleep(1000);
    }

    static inline std::uint32_t modules_ = 0;
    std::string features_;
    std::string verb_;
    std::string path_;
};

}  // namespace

int main() { return serve<MockCompiler>(); }
