#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

// The folders of a process's cgroup and of those above it, as any of them may set a limit for `controller`.
// `membership` and `mounts` are the texts of its files `cgroup` and `mountinfo` in /proc.
std::vector<std::string> cgroupFolders(std::string_view controller, std::string_view membership,
                                       std::string_view mounts);

}  // namespace weft
