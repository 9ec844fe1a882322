// The memory limit, against a made-up /proc and /sys.
#include "sandbox.h"

#include "base/cgroup.h"

TEST(version_2_gives_the_lowest_limit_on_the_way_up)
{
    assert_true(cgroup_memory("self").limit == UINT64_MAX);
    put("self/cgroup", "0::/slurm/job/step\n");
    put("self/mountinfo", "1 0 8:1 / disk rw - ext4 /dev/a rw\n"
                          "2 1 0:9 / the\\040tree rw shared:4 - cgroup2 cgroup2 rw\n");
    put("disk/memory.max", "1\n");
    put("the tree/slurm/other/memory.max", "2\n");
    put("the tree/slurm/job/step/memory.max", "max\n");
    assert_true(cgroup_memory("self").limit == UINT64_MAX);
    put("the tree/slurm/memory.max", "9000\n");
    assert_int_equal(cgroup_memory("self").limit, 9000);
    put("the tree/slurm/job/step/memory.max", "12000\n");
    assert_int_equal(cgroup_memory("self").limit, 9000);
    put("the tree/slurm/job/step/memory.high", "8000\n");
    assert_int_equal(cgroup_memory("self").limit, 8000);
    put("the tree/slurm/job/step/memory.current", "1000\n");
    assert_int_equal(cgroup_memory("self").available, 7000);
    put("the tree/slurm/memory.current", "8500\n");
    put("the tree/slurm/memory.stat", "anon 8000\nactive_file 100\ninactive_file 200\nfile_mapped 50\n");
    assert_int_equal(cgroup_memory("self").available, 800);
}

TEST(version_1_is_found_in_a_container)
{
    put("self/cgroup", "5:cpu:/other\n4:blkio,memory:/docker/box/job\n0::/\n");
    put("self/mountinfo", "1 0 0:8 /docker/box cpu rw - cgroup cgroup rw,cpu\n"
                          "2 0 0:9 /docker/box memory rw - cgroup cgroup rw,blkio,memory\n");
    put("cpu/memory.limit_in_bytes", "1\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/job/memory.limit_in_bytes", "7000\n");
    assert_int_equal(cgroup_memory("self").limit, 7000);
    put("memory/memory.stat", "cache 5\nhierarchical_memory_limit 6000\n");
    assert_int_equal(cgroup_memory("self").limit, 6000);
    put("memory/job/memory.usage_in_bytes", "7500\n");
    assert_int_equal(cgroup_memory("self").available, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SANDBOX(version_2_gives_the_lowest_limit_on_the_way_up),
                                       IN_SANDBOX(version_1_is_found_in_a_container)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
