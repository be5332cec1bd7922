#pragma once

// What `push` and `table` both read. Bad input throws `std::invalid_argument`.

#include "tools/cli/files.hpp"
#include "tools/devnode/local_chain.hpp"

namespace oribi::cli {

/// In the folder that `--state` names.
inline constexpr const char* state_file_name = "state.bin";

/// Adds the source of the input to a complaint about it.
auto about(const std::string& source, const auto& work) {
    try {
        return work();
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument{source + ": " + error.what()};
    }
}

[[nodiscard]] inline antelope::Name name_of(const std::string& text) {
    const std::optional<antelope::Name> name = antelope::parse_name(text);
    if (!name || text.empty())
        throw std::invalid_argument{"'" + text + "' is not a name, which has up to 12 of a-z, 1-5 and dots"};
    return *name;
}

/// Continues the chain in `file`, if one is given.
[[nodiscard]] inline node::LocalChain open_chain(const std::optional<std::filesystem::path>& file,
                                                 node::ChainSource source, const node::PushRules& rules = {}) {
    if (!file) return node::LocalChain{source, rules};
    // It has no limit, since whatever `push` wrote must open.
    const std::vector<std::byte> saved = read_file(*file, ~std::uint64_t{0});
    source.saved = saved;
    return about(*file, [&] { return node::LocalChain{source, rules}; });
}

}  // namespace oribi::cli
