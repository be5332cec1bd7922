#include "tools/replay/manifest.hpp"

#include "support/json.hpp"
#include "support/text.hpp"
#include "tools/chain/types.hpp"

#include <charconv>
#include <set>

namespace oribi::replay {
namespace {

using namespace chain;
namespace fs = std::filesystem;

constexpr const char* start_key = "start_block_id";
constexpr const char* end_key = "end_block_id";
constexpr const char* snapshot_key = "snapshot_path";
constexpr const char* hash_key = "expected_integrity_hash";

std::string text_of(const Json& entry, const std::string& key) {
    const Json& value = entry[key];
    if (value.kind != Json::Kind::null && value.kind != Json::Kind::string && value.kind != Json::Kind::number)
        throw std::invalid_argument{key + ": expected a string or a number"};
    return std::string{trimmed(value.text)};
}

std::uint32_t block_of(const Json& entry, const std::string& key) {
    const std::string text = text_of(entry, key);
    std::uint32_t block = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), block);
    if (error != std::errc{} || end != text.data() + text.size())
        throw std::invalid_argument{key + ": expected a block number"};
    return block;
}

/// A relative path is beside the manifest, or failing that below the working directory.
fs::path snapshot_of(const Json& entry, const fs::path& folder) {
    std::string text = text_of(entry, snapshot_key);
    if (constexpr std::string_view local = "file://"; text.starts_with(local)) text.erase(0, local.size());
    if (text.find("://") != std::string::npos)
        throw std::invalid_argument{"snapshot_path: expected a local path, not " + text};
    if (text.empty()) throw std::invalid_argument{"snapshot_path: only a slice from block 0 or 1 can do without one"};
    std::error_code absent;
    return exists(folder / text, absent) || !fs::exists(text, absent) ? folder / text : fs::path{text};
}

Slice slice_of(const Json& entry, const fs::path& folder) {
    if (entry.kind != Json::Kind::object) throw std::invalid_argument{"expected an object"};
    Slice slice{block_of(entry, start_key), block_of(entry, end_key)};
    if (slice.end < std::max(slice.start, 1U)) throw std::invalid_argument{"it ends before it starts"};
    if (slice.start > 1) slice.snapshot = snapshot_of(entry, folder);
    // A misspelt key must not turn the check off.
    const std::string key = hash_key;
    const std::string hash = text_of(entry, key);
    slice.expected_hash = antelope::parse_digest(hash);
    if (entry.find(key) == nullptr || (!slice.expected_hash && !hash.empty()))
        throw std::invalid_argument{key + R"(: expected 64 hex digits, or "" if it is not known)"};
    return slice;
}

}  // namespace

std::vector<Slice> parse_manifest(std::string_view text, const fs::path& file) try {
    const Json list = parse_json(text);
    if (list.kind != Json::Kind::array || list.items.empty())
        throw std::runtime_error{file.string() + ": expected a list of slices"};
    std::vector<Slice> slices;
    std::set<std::string> ranges;
    try {
        for (const Json& entry : list.items) {
            Slice slice = slice_of(entry, file.parent_path());
            if (!ranges.insert(slice.range()).second) throw std::invalid_argument{"its range is listed twice"};
            slices.push_back(std::move(slice));
        }
    } catch (const std::invalid_argument& error) {
        throw std::runtime_error{file.string() + ": slice " + std::to_string(slices.size()) + ": " + error.what()};
    }
    return slices;
} catch (const std::invalid_argument& error) {
    throw std::runtime_error{file.string() + ": " + error.what()};
}

std::string format_manifest(std::span<const Slice> slices, const fs::path& file) {
    std::string text;
    for (const Slice& slice : slices) {
        const bool beside = slice.snapshot.parent_path() == file.parent_path();
        Json entry = Json::object();
        entry.add(start_key, Json::number(slice.start)).add(end_key, Json::number(slice.end));
        entry.add(snapshot_key, Json::string(beside ? slice.snapshot.filename() : slice.snapshot));
        entry.add(hash_key, Json::string(slice.expected_hash ? antelope::to_hex(*slice.expected_hash) : ""));
        text += (text.empty() ? "" : ",\n ") + dump(entry);
    }
    return '[' + text + "]\n";
}

}  // namespace oribi::replay
