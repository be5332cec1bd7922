#include "support/pipeline.hpp"

#include <gtest/gtest.h>

#include <array>

namespace oribi {
namespace {

/// Sends numbers through the stages, each of which fails at the given one. Returns the failure and the last verified.
std::pair<std::string, int> run_stages(bool threaded, int bad_decode, int bad_execute, int bad_verify) {
    std::array<int, Stages::ring_size> ring{};
    int decoded = 0;
    int executed = 0;
    int verified = 0;
    const auto fail_if = [](bool condition, const char* stage) {
        if (condition) throw std::runtime_error{stage};
    };
    const Stages stages{
        .decode =
            [&](std::size_t place) {
                fail_if((ring[place] = ++decoded) == bad_decode, "decode");
                return decoded <= 100;
            },
        .execute =
            [&](std::size_t place) {
                EXPECT_EQ(ring[place], ++executed);
                fail_if(executed == bad_execute, "execute");
            },
        .verify =
            [&](std::size_t place) {
                EXPECT_EQ(ring[place], ++verified);
                fail_if(verified == bad_verify, "verify");
            },
    };
    try {
        run_pipeline(stages, threaded);
    } catch (const std::runtime_error& error) {
        return {error.what(), verified};
    }
    return {"", verified};
}

TEST(pipeline, reports_the_earliest_failure_after_verifying_all_before_it) {
    using Result = std::pair<std::string, int>;
    for (int round = 0; round < 20; ++round) {
        const bool threaded = round != 0;
        EXPECT_EQ(run_stages(threaded, 0, 0, 0), Result("", 100));
        EXPECT_EQ(run_stages(threaded, 1, 0, 0), Result("decode", 0));
        EXPECT_EQ(run_stages(threaded, 50, 0, 0), Result("decode", 49));
        EXPECT_EQ(run_stages(threaded, 51, 50, 0), Result("execute", 50));
        EXPECT_EQ(run_stages(threaded, 52, 51, 50), Result("verify", 50));
        EXPECT_EQ(run_stages(threaded, 0, 50, 50), Result("verify", 50));
    }
}

}  // namespace
}  // namespace oribi
