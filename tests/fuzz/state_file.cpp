// An input is the `state.bin` of `oribi push` without its checksum. A state that loads must save, and load again as
// the same.

#include "tools/devnode/state_file.hpp"

#include "tests/fuzz/target.hpp"
#include "tests/support/temp_dir.hpp"
#include "tools/devnode/local_chain.hpp"

namespace oribi::fuzz {
namespace {

using namespace chain;
using namespace node;

Input without_checksum(Input file) {
    file.resize(file.size() - sizeof(Digest));
    return file;
}

/// The released file, and its state with every kind of record, in both versions that are written.
std::vector<Input> seeds() {
    const Input released = input_of(read_text(ORIBI_SOURCE_DIR "/tests/data/released/state.bin"));
    State state;
    ChainExtras extras = load_state(released, state);
    const TableHandle table = state.tables.create_table({"code"_n, "scope"_n, "table"_n}, system_account);
    for (std::size_t kind = 0; kind < index_kinds; ++kind) {
        const auto index = static_cast<Index>(kind);
        const Blob value(index == Index::primary ? 3 : key_size(index));
        for (const std::uint64_t primary : {1, 2}) state.tables.insert(table, index, {primary, system_account, value});
    }
    state.add_link({system_account, "code"_n}, active_permission);

    std::vector inputs{without_checksum(released), without_checksum(save_state(state, extras))};
    extras.origin = Origin{.producers = {0, {{system_account}}}};
    inputs.push_back(without_checksum(save_state(state, extras)));
    return inputs;
}

std::optional<Blob> load_and_save(Bytes file) try {
    return LocalChain{{.saved = file}}.save();
} catch (const std::invalid_argument&) {
    return std::nullopt;
}

void run(Bytes input) {
    if (const std::optional<Blob> saved = load_and_save(to_bytes(Verbatim{input}, sha256(input))))
        check(load_and_save(*saved) == saved);
}

}  // namespace

constinit const Target state_file_target{"state_file", seeds, run};

}  // namespace oribi::fuzz
