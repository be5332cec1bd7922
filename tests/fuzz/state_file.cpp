// An input is the `state.bin` of `oribi push` without its checksum. A state that loads must save, and load again as
// the same.

#include "tools/devnode/state_file.hpp"

#include "support/input_error.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"

namespace oribi::fuzz {
namespace {

using namespace chain;

std::optional<Input> load_and_save(Bytes file) try {
    static const test::TempDir folder;
    const devnode::SavedChain saved = devnode::load_state_file(as_file(file));
    devnode::save_state_file(folder / "state.bin", *saved.chain, saved.fork);
    return input_of(read_text(folder / "state.bin"));
} catch (const InputError&) {
    return std::nullopt;
}

/// The released file of each version, and what each becomes.
std::vector<Input> seeds() {
    const std::string released = ORIBI_SOURCE_DIR "/tests/data/released/";
    const test::TempDir folder;
    check(test::run_program({"tar", "-xzf", released + "c06f9c9.tar.gz", "-C", folder.path()}).status == 0);
    std::vector<Input> inputs;
    for (const std::filesystem::path& place : {std::filesystem::path{released}, folder / "plain", folder / "forked"}) {
        const Input old = input_of(read_text(place / "state.bin"));
        for (const Input& file : {old, load_and_save(old).value()})
            inputs.emplace_back(file.begin(), file.end() - sizeof(Digest));
    }
    return inputs;
}

void run(Bytes input) {
    if (const std::optional<Blob> saved = load_and_save(to_bytes(Verbatim{input}, sha256(input))))
        check(load_and_save(*saved) == saved);
}

}  // namespace

constinit const Target state_file_target{"state_file", seeds, run};

}  // namespace oribi::fuzz
