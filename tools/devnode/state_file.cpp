// Version 4 is the magic string, the version, an optional `ForkPoint`, a snapshot, and a SHA-256 of the fork point and
// of the snapshot's integrity hash.

#include "tools/devnode/state_file.hpp"

#include "support/input_file.hpp"
#include "support/text.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

namespace oribi::devnode {

using namespace chain;

SavedChain load_state_file(const std::filesystem::path& file) try {
    constexpr ErrorCode bad = ErrorCode::assert_exception;
    InputStream in{file, 0};
    std::array<char, state_file_magic.size()> magic{};
    in.read(magic.data(), magic.size());
    require(std::ranges::equal(magic, state_file_magic), bad, "it is not a state file");
    const auto version = unpacked<std::uint32_t>(in);
    require(version >= 1 && version <= state_file_version, bad, "it has version ", version,
            ", and this Oribi reads 1 to ", state_file_version);
    // Whatever was written must open, so there is no limit.
    if (version < state_file_version) return migrate_state_file(read_file(file, ~std::uint64_t{0}), version);

    try {
        const auto fork = unpacked<std::optional<ForkPoint>>(in);
        std::unique_ptr<ChainState> chain = read_snapshot(in);
        require(unpacked<Digest>(in) == hash_of(fork, integrity_hash(*chain)) && in.at_end(), bad,
                "its checksum is wrong");
        return {std::move(chain), fork};
    } catch (const Error& error) {
        fail(bad, "it is damaged: ", error.what());
    }
} catch (const Error& error) {
    throw InputError{concat(file.string(), ": cannot load the state: ", error.what())};
}

void save_state_file(const std::filesystem::path& file, const ChainState& chain, const std::optional<ForkPoint>& fork) {
    DraftFile draft{file};
    pack(draft, Verbatim{bytes_in(state_file_magic)}, state_file_version, fork);
    const Digest hash = write_snapshot(chain, draft);
    pack(draft, hash_of(fork, hash));
    draft.commit();
}

}  // namespace oribi::devnode
