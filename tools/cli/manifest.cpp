#include "tools/cli/manifest.hpp"

#include "tools/abi/json.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/files.hpp"

#include <set>

namespace oribi::cli {
namespace {

namespace fs = std::filesystem;
using abi::Json;

constexpr int result_version = 1;

Json read_json(const fs::path& file) try {
    return abi::parse_json(read_text(file));
} catch (const std::invalid_argument& error) {
    throw std::runtime_error{file.string() + ": " + error.what()};
}

/// Without the spaces that typing and pasting leave around it.
std::string text_of(const Json& entry, const std::string& key) {
    const Json& value = entry[key];
    if (value.kind != Json::Kind::null && value.kind != Json::Kind::string && value.kind != Json::Kind::number)
        throw std::invalid_argument{key + ": expected a string or a number"};
    constexpr const char* spaces = " \t\r\n";
    const std::size_t first = value.text.find_first_not_of(spaces);
    return first == std::string::npos ? "" : value.text.substr(first, value.text.find_last_not_of(spaces) + 1 - first);
}

std::uint32_t block_of(const Json& entry, const std::string& key) {
    const std::string text = text_of(entry, key);
    try {
        std::uint32_t block = 0;
        assign(block, text);
        return block;
    } catch (const std::invalid_argument&) {
        throw std::invalid_argument{key + ": expected a block number"};
    }
}

/// A relative path is beside the manifest, or failing that below the working directory.
fs::path snapshot_of(const Json& entry, const fs::path& folder) {
    std::string text = text_of(entry, "snapshot_path");
    if (constexpr std::string_view local = "file://"; text.starts_with(local)) text.erase(0, local.size());
    if (text.find("://") != std::string::npos)
        throw std::invalid_argument{"snapshot_path: expected a local path, not " + text};
    if (text.empty()) throw std::invalid_argument{"snapshot_path: only a slice from block 0 or 1 can do without one"};
    std::error_code absent;
    return exists(folder / text, absent) || !fs::exists(text, absent) ? folder / text : fs::path{text};
}

Slice slice_of(const Json& entry, const fs::path& folder) {
    if (entry.kind != Json::Kind::object) throw std::invalid_argument{"expected an object"};
    Slice slice{block_of(entry, "start_block_id"), block_of(entry, "end_block_id")};
    if (slice.end < std::max(slice.start, 1U)) throw std::invalid_argument{"it ends before it starts"};
    if (slice.start > 1) slice.snapshot = snapshot_of(entry, folder);
    // A misspelt key must not turn the check off.
    const std::string key = "expected_integrity_hash";
    const std::string hash = text_of(entry, key);
    slice.expected_hash = antelope::parse_digest(hash);
    if (entry.find(key) == nullptr || (!slice.expected_hash && !hash.empty()))
        throw std::invalid_argument{key + R"(: expected 64 hex digits, or "" if it is not known)"};
    return slice;
}

fs::path result_file(const fs::path& folder, const Slice& slice) { return folder / (slice.range() + ".json"); }

}  // namespace

std::vector<Slice> read_manifest(const fs::path& file) {
    const Json list = read_json(file);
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
}

void write_result(const fs::path& folder, const Slice& slice, const SliceResult& result) {
    Json json = Json::object();
    json.add("version", Json::number(result_version));
    if (result.hash)
        json.add("integrity_hash", Json::string(antelope::to_hex(*result.hash)));
    else
        json.add(result.diverged ? "divergence" : "error", Json::string(result.error));
    const std::string text = dump(json) + '\n';
    write_file(result_file(folder, slice), std::as_bytes(std::span{text}));
}

SliceResult read_result(const fs::path& folder, const Slice& slice) try {
    const fs::path file = result_file(folder, slice);
    if (!exists(file)) return {.error = "it left no result: it has not run, or was killed"};
    const Json json = read_json(file);
    if (json["version"].text != std::to_string(result_version))
        return {.error = file.string() + ": not a result of version " + std::to_string(result_version)};
    if (const Json* divergence = json.find("divergence")) return {.error = divergence->text, .diverged = true};
    return {antelope::parse_digest(json["integrity_hash"].text), json["error"].text};
} catch (const std::runtime_error& error) {
    return {.error = error.what()};
}

}  // namespace oribi::cli
