#include <gtest/gtest.h>

#include "support/cgroup.hpp"

namespace weft {
namespace {

using Folders = std::vector<std::string>;

constexpr char kUnified[] = "30 25 0:27 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n";

TEST(Cgroup, ListsTheGroupAndThoseAboveWhateverTheirNames) {
  EXPECT_EQ(cgroupFolders("cpu", "0::/a/memory,cpu:1\n", kUnified),
            (Folders{"/sys/fs/cgroup/a/memory,cpu:1", "/sys/fs/cgroup/a", "/sys/fs/cgroup"}));
  EXPECT_EQ(cgroupFolders("cpu", "0::/\n", kUnified), Folders{"/sys/fs/cgroup"});
}

TEST(Cgroup, FindsEachControllerOfAHybridLayout) {
  const char* membership = "5:cpuset:/other\n4:cpuacct,cpu:/docker/x/job\n1:name=systemd:/s\n0::/u\n";
  const char* mounts =
      "29 25 0:26 / /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
      "30 25 0:27 /docker/x /cg/cpu\\040and\\040more ro - cgroup cgroup rw,cpuacct,cpu\n"
      "31 25 0:27 /docker/x/j /cg/neighbour ro - cgroup cgroup rw,cpuacct,cpu\n"
      "32 25 0:28 / /cg/unified rw - cgroup2 none rw\n";
  EXPECT_EQ(cgroupFolders("cpu", membership, mounts), (Folders{"/cg/cpu and more/job", "/cg/cpu and more"}));
  EXPECT_EQ(cgroupFolders("memory", membership, mounts), (Folders{"/cg/unified/u", "/cg/unified"}));
}

TEST(Cgroup, TakesNoLimitFromANamespaceThatTheProcessHasLeft) {
  EXPECT_EQ(cgroupFolders("cpu", "0::/../other\n", kUnified), Folders{});
}

TEST(Cgroup, LooksInTheUsualPlaceIfNoMountIsListed) {
  EXPECT_EQ(cgroupFolders("cpu", "3:cpu:/a\n", ""), (Folders{"/sys/fs/cgroup/cpu/a", "/sys/fs/cgroup/cpu"}));
  EXPECT_EQ(cgroupFolders("cpu", "", "damaged"), Folders{"/sys/fs/cgroup"});
}

}  // namespace
}  // namespace weft
