// usage: fuzz TARGET CORPUS_DIR [LIBFUZZER_OPTION...]
// The target's seeds are added to the corpus. A file in place of the folder is only run, to reproduce a finding.

#include "support/descriptor.hpp"
#include "tests/fuzz/target.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace oribi::fuzz {
namespace {

constexpr std::array targets{&abi_target,         &baseline_target, &block_log_target, &cache_entry_target,
                             &history_log_target, &manifest_target, &module_target,    &peer_message_target,
                             &protocol_target,    &request_target,  &snapshot_target,  &state_file_target};
const Target* chosen = nullptr;

void plant_seeds(const std::filesystem::path& corpus) {
    create_directories(corpus);
    int number = 0;
    for (const Input& seed : chosen->seeds()) {
        std::ofstream file{corpus / ("seed-" + std::to_string(number++)), std::ios::binary};
        check(file.write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed)).flush().good());
    }
}

}  // namespace

std::filesystem::path as_file(Bytes content) {
    static const Descriptor file{check_call(::memfd_create("fuzz", MFD_CLOEXEC))};
    check_call(::ftruncate(file.get(), std::ssize(content)));
    check(::pwrite(file.get(), content.data(), content.size(), 0) == std::ssize(content));
    return "/proc/self/fd/" + std::to_string(file.get());
}

}  // namespace oribi::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    using namespace oribi::fuzz;
    char** const words = *argv;
    const auto* const found =
        std::ranges::find_if(targets, [&](auto* target) { return *argc > 2 && target->name == words[1]; });
    if (found == targets.end()) {
        std::string names;
        for (const Target* target : targets) (names += names.empty() ? "" : "|") += target->name;
        std::fputs(("usage: fuzz " + names + " CORPUS_DIR [OPTION...]\n").c_str(), stderr);
        std::exit(2);
    }
    chosen = *found;
    if (!std::filesystem::is_regular_file(words[2])) plant_seeds(words[2]);
    words[1] = words[0];
    ++*argv;
    --*argc;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    oribi::fuzz::chosen->run(std::as_bytes(std::span{data, size}));
    return 0;
}
