// A worker whose "module" is a line of text that says how to behave: a verb and perhaps a path.
// After a verb that ends in `!`, only the optimised piece with function 0 misbehaves.
// Each function becomes a call to function 0, the worker's process id, how many modules it has been sent,
// and whether it was optimised.

#include "compiler/service/sandbox.hpp"
#include "compiler/service/serve.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <sstream>

namespace {

using namespace oribi::service;

class MockCompiler {
public:
    MockCompiler(const std::vector<std::byte>& wasm, const CodeOptions& options, const BranchCounts& /*counts*/)
        : features_{options.cpu_features}, optimise_{options.optimise} {
        std::istringstream{std::string{reinterpret_cast<const char*>(wasm.data()), wasm.size()}} >> verb_ >> path_;
        ++modules_;
        first_only_ = verb_.ends_with('!');
        if (first_only_) verb_.pop_back();
    }

    [[nodiscard]] std::uint32_t function_count() const { return 1000; }

    [[nodiscard]] Image compile(FunctionRange range) const {
        const bool bad = !first_only_ || (optimise_ && range.first == 0);
        if (bad) misbehave();
        Image image;
        for (std::uint32_t index = range.first; index < range.end; ++index) {
            const std::array<std::uint32_t, 4> words{0, static_cast<std::uint32_t>(::getpid()), modules_, optimise_};
            const auto bytes = std::as_bytes(std::span{words});
            const auto offset = static_cast<std::uint32_t>(image.code.size());
            image.code.insert(image.code.end(), bytes.begin(), bytes.end());
            image.symbols.push_back({Image::SymbolKind::function, index, offset, sizeof words});
            image.calls.push_back({offset, verb_ == "dangle" ? 5000U : 0U, 0});
        }
        if (verb_ == "overreach") image.code.pop_back();
        if (bad && verb_ == "bloat") image.code.resize(100'000);
        return image;
    }

    [[nodiscard]] Image compile(const Excerpt& excerpt) const {
        return compile(FunctionRange{excerpt.function, excerpt.function + 1});
    }

    [[nodiscard]] static SourceLines source_lines(const SourceQuery& /*query*/) { return {}; }

    [[nodiscard]] std::string listing(TextKind kind) const {
        misbehave();
        if (verb_ == "confine") return abilities();
        return (kind == TextKind::ir ? "ir " : "assembly ") + features_;
    }

private:
    void misbehave() const {
        if (verb_ == "throw") throw std::runtime_error{"no can do"};
        if (verb_ == "print" || verb_ == "exit") std::fputs("famous words\n", stderr);
        if (verb_ == "exit") ::_exit(7);
        if (verb_ == "die" || (verb_ == "die_once" && std::filesystem::create_directory(path_))) ::raise(SIGKILL);
        if (verb_ == "babble") std::ignore = send_frame(worker_socket, std::vector<std::byte>(64));
        if (verb_ == "stop_once" && std::filesystem::create_directory(path_)) ::raise(SIGSTOP);
        if (verb_ == "spin")
            for (volatile bool forever = true; forever;) continue;
        if (verb_ == "hoard") static const std::vector<char> hoard(200 << 20);
        if (verb_ == "await") std::filesystem::create_directory(path_ + ".reached");
        if (verb_ == "await")
            while (!std::filesystem::exists(path_)) ::usleep(1000);
    }

    /// Its descriptors, and then what it can do before and after it enters the sandbox.
    [[nodiscard]] std::string abilities() const {
        std::string found;
        for (int descriptor = 0; descriptor < 1024; ++descriptor)
            if (::fcntl(descriptor, F_GETFD) >= 0) found += std::to_string(descriptor);
        for (const bool confined : {false, true}) {
            if (confined) enter_sandbox();
            found += " |";
            if (::socket(AF_UNIX, SOCK_STREAM, 0) >= 0) found += " socket";
            if (::open(path_.c_str(), O_RDONLY) >= 0) found += " file";
            if (::mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) found += " code";
            if (::mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) found += " memory";
            const pid_t child = ::fork();
            if (child == 0) ::_exit(0);
            if (child > 0) found += " process";
        }
        return found;
    }

    static inline std::uint32_t modules_ = 0;
    std::string features_;
    bool optimise_;
    bool first_only_;
    std::string verb_;
    std::string path_;
};

}  // namespace

int main() {
    return serve<MockCompiler>([] {});
}
