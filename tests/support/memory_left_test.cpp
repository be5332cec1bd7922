#include "support/memory_left.hpp"

#include "tests/support/temp_dir.hpp"

#include <gtest/gtest.h>

namespace oribi {
namespace {

class memory : public testing::Test {
protected:
    memory() { write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   500 kB\nSwapFree: 0 kB\n"); }

    void write(const std::string& name, std::string_view text) {
        create_directories(std::filesystem::path{root / name}.parent_path());
        root.write(name, text);
    }

    test::TempDir root;
};

TEST_F(memory, the_machine_leaves_what_is_available_and_its_swap) {
    EXPECT_EQ(memory_left(root.path()), 500 * 1024U);
    write("proc/meminfo", "MemAvailable: 500 kB\nSwapFree: 7 kB\n");
    EXPECT_EQ(memory_left(root.path()), 507 * 1024U);
    EXPECT_GT(memory_left(root / "without-proc"), std::uint64_t{1} << 60);
}

TEST_F(memory, the_tightest_group_above_the_process_decides) {
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    write("sys/fs/cgroup/job/memory.max", "9000\n");
    write("sys/fs/cgroup/job/memory.current", "8000\n");
    write("sys/fs/cgroup/job/memory.stat", "anon 7000\ninactive_file 200\nactive_file 30\n");
    EXPECT_EQ(memory_left(root.path()), 1230U);
    write("sys/fs/cgroup/job/memory.current", "9900\n");
    EXPECT_EQ(memory_left(root.path()), 0U);
}

TEST_F(memory, a_container_of_the_first_version_has_its_group_at_the_top) {
    write("proc/self/cgroup", "5:cpu:/docker/1f\n4:memory:/docker/1f\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200\n");
    EXPECT_EQ(memory_left(root.path()), 1200U);
}

TEST_F(memory, the_tightest_group_decides_how_much_swap_counts) {
    write("proc/meminfo", "MemAvailable: 500 kB\nSwapFree: 7 kB\n");
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/memory.max", "1000\n");
    write("sys/fs/cgroup/job/step/memory.swap.max", "max\n");
    EXPECT_EQ(memory_left(root.path()), 1000 + 7 * 1024U);
    write("sys/fs/cgroup/job/memory.swap.max", "300\n");
    write("sys/fs/cgroup/job/memory.swap.current", "100\n");
    write("sys/fs/cgroup/job/memory.stat", "inactive_file 50\n");
    EXPECT_EQ(memory_left(root.path()), 1200U);
    write("sys/fs/cgroup/job/memory.swap.max", "0\n");
    EXPECT_EQ(memory_left(root.path()), 1000U);
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    EXPECT_EQ(memory_left(root.path()), 500 * 1024U);
}

TEST_F(memory, the_first_version_limits_memory_and_swap_together) {
    write("proc/meminfo", "MemAvailable: 500 kB\nSwapFree: 7 kB\n");
    write("proc/self/cgroup", "4:memory:/job/step\n");
    write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "1000\n");
    write("sys/fs/cgroup/memory/job/step/memory.memsw.limit_in_bytes", "9223372036854771712\n");
    EXPECT_EQ(memory_left(root.path()), 1000 + 7 * 1024U);
    write("sys/fs/cgroup/memory/job/memory.memsw.limit_in_bytes", "2000\n");
    write("sys/fs/cgroup/memory/job/memory.memsw.usage_in_bytes", "600\n");
    write("sys/fs/cgroup/memory/job/memory.stat", "total_inactive_file 50\n");
    EXPECT_EQ(memory_left(root.path()), 1450U);
}

TEST_F(memory, a_swappiness_of_0_keeps_a_full_group_from_swapping) {
    write("proc/meminfo", "MemAvailable: 500 kB\nSwapFree: 7 kB\n");
    write("proc/sys/vm/swappiness", "0\n");
    EXPECT_EQ(memory_left(root.path()), 507 * 1024U);
    write("proc/self/cgroup", "4:memory:/job\n");
    write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n");
    EXPECT_EQ(memory_left(root.path()), 1000U);
    write("sys/fs/cgroup/memory/memory.swappiness", "60\n");
    EXPECT_EQ(memory_left(root.path()), 1000 + 7 * 1024U);
    write("sys/fs/cgroup/memory/job/memory.swappiness", "0\n");
    EXPECT_EQ(memory_left(root.path()), 1000U);
}

TEST_F(memory, more_than_is_left_is_refused) {
    EXPECT_NO_THROW(require_memory(1));
    EXPECT_THROW(require_memory(std::uint64_t{1} << 50), std::bad_alloc);
}

}  // namespace
}  // namespace oribi
