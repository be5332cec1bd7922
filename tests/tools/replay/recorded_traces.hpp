#pragma once

#include "tests/support/gzip.hpp"
#include "tests/support/temp_dir.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace oribi::test {

/// Whether a file of traces says all that Spring's recording of the chain does. It has more keys than that.
inline testing::AssertionResult traces_match(const std::filesystem::path& file, const std::filesystem::path& chain) {
    std::istringstream ours{read_text(file)};
    std::istringstream recorded{read_gzip(chain / "traces.jsonl.gz")};
    std::string line;
    for (std::string wanted; std::getline(recorded, wanted);) {
        if (!std::getline(ours, line)) return testing::AssertionFailure() << "missing: " << wanted;
        nlohmann::json trace = nlohmann::json::parse(line);
        for (const char* key : {"block_id", "block_time", "cpu_usage_us", "net_usage_words"}) trace.erase(key);
        for (nlohmann::json& action : trace["actions"])
            for (const char* key : {"authorization", "data", "hex_data"}) action.erase(key);
        if (trace != nlohmann::json::parse(wanted))
            return testing::AssertionFailure() << line << "\nis not\n" << wanted;
    }
    return std::getline(ours, line) ? testing::AssertionFailure() << "extra: " << line : testing::AssertionSuccess();
}

}  // namespace oribi::test
