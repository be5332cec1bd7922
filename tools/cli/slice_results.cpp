#include "tools/cli/slice_results.hpp"

#include "tools/abi/json.hpp"
#include "tools/cli/files.hpp"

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

fs::path result_file(const fs::path& folder, const Slice& slice) { return folder / (slice.range() + ".json"); }

}  // namespace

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
