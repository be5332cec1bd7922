#pragma once

#include "support/input_file.hpp"
#include "tools/chain/blocks/block.hpp"
#include "tools/chain/state/genesis.hpp"

namespace oribi::chain {

/// One file of a block log, of version 1 to 3. Any thread may read it. It throws `InputError`.
class LogFile : public InputFile {
public:
    explicit LogFile(const std::filesystem::path& path);

    [[nodiscard]] const std::optional<Genesis>& genesis() const noexcept { return genesis_; }
    [[nodiscard]] const Digest& chain_id() const noexcept { return chain_id_; }
    /// The first block that was not pruned.
    [[nodiscard]] std::uint32_t first() const noexcept { return first_; }
    /// The last whole block, which is before the first if there is none.
    [[nodiscard]] std::uint32_t last() const noexcept { return last_; }
    /// Where that block ends.
    [[nodiscard]] std::uint64_t end() const noexcept { return end_; }
    /// The file goes on with a part of a block, as it does when a node dies in writing one.
    [[nodiscard]] bool torn() const noexcept { return torn_; }

    [[nodiscard]] bool pruned() const noexcept { return pruned_; }

    /// Where a block from `first` to `last` starts. It takes a hint from the index, and searches if that is of no use.
    [[nodiscard]] std::uint64_t locate(std::uint32_t block) const;

private:
    struct Entry {
        std::uint64_t start = 0;
        std::uint64_t end = 0;
        std::uint32_t block = 0;
    };

    void read_preamble(Reader& in);
    void find_end();
    template <class T>
    [[nodiscard]] T value_at(std::uint64_t offset) const;
    /// The number in the header that would start there, if that block could.
    [[nodiscard]] std::optional<std::uint32_t> number_at(std::uint64_t offset) const;
    [[nodiscard]] bool is_entry(std::uint64_t start, std::uint64_t end) const;
    /// The last whole entry that ends after `low` and no later than `high`.
    [[nodiscard]] std::optional<Entry> last_entry(std::uint64_t low, std::uint64_t high) const;
    [[nodiscard]] std::optional<std::uint64_t> ask_index(std::uint32_t block) const;

    std::optional<Genesis> genesis_;
    Digest chain_id_{};
    bool pruned_ = false;
    bool torn_ = false;
    std::uint32_t base_ = 1;  ///< The first block before any pruning.
    std::uint32_t first_ = 1;
    std::uint32_t last_ = 0;
    std::uint64_t start_ = 0;  ///< The offset of the block `base_`.
    std::uint64_t end_ = 0;
};

}  // namespace oribi::chain
