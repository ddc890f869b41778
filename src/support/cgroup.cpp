#include "support/cgroup.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/text.hpp"

namespace weft {
namespace {

// Removes the text up to the first `separator`, and returns it.
std::string_view takeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

bool lists(std::string_view commaSeparated, std::string_view word) {
  while (!commaSeparated.empty())
    if (takeField(commaSeparated, ',') == word) return true;
  return false;
}

// In mountinfo, a space, tab, newline or backslash is a backslash and three octal digits.
std::string unescaped(std::string_view path) {
  std::string plain(takeField(path, '\\'));
  while (path.size() >= 3) {
    unsigned char code = 0;
    std::from_chars(path.begin(), path.begin() + 3, code, 8);
    path.remove_prefix(3);
    plain += concat(static_cast<char>(code), takeField(path, '\\'));
  }
  return plain;
}

struct Group {
  bool isVersion1;
  std::string_view path;  // from the root of its hierarchy
};

// A line is `id:controllers:path`. A controller that no hierarchy of version 1 has belongs to that of version 2.
std::optional<Group> groupOf(std::string_view controller, std::string_view membership) {
  std::optional<Group> unified;
  while (!membership.empty()) {
    std::string_view line = takeField(membership, '\n');
    const std::string_view id = takeField(line, ':');
    if (lists(takeField(line, ':'), controller)) return Group{true, line};
    if (id == "0") unified = Group{false, line};
  }
  return unified;
}

struct Mount {
  std::string root;  // the group that it shows
  std::string folder;
};

// A line is `id parent device root folder options [tags...] - type source controllers`.
std::vector<Mount> mountsOf(const Group& group, std::string_view controller, std::string_view mounts) {
  std::vector<Mount> found;
  while (!mounts.empty()) {
    std::string_view line = takeField(mounts, '\n');
    std::vector<std::string_view> fields;
    while (!line.empty()) fields.push_back(takeField(line, ' '));
    if (fields.size() < 10) continue;
    const std::string_view type = fields[fields.size() - 3];
    if (group.isVersion1 ? type == "cgroup" && lists(fields.back(), controller) : type == "cgroup2")
      found.push_back({unescaped(fields[3]), unescaped(fields[4])});
  }
  return found;
}

// The rest of `path` below `root`: empty, or starting with a slash. Nothing if it is not below it.
std::optional<std::string_view> pathBelow(std::string_view root, std::string_view path) {
  if (root == "/") root = {};
  if (path == "/") path = {};
  // A cgroup namespace hides the names between a mount of a group above its own root and that root.
  if (root.ends_with("/..") && !path.starts_with(root)) return "";
  if (!concat(path, '/').starts_with(concat(root, '/'))) return std::nullopt;
  path.remove_prefix(root.size());
  if (concat(path, '/').starts_with("/../")) return std::nullopt;
  return path;
}

}  // namespace

std::vector<std::string> cgroupFolders(std::string_view controller, std::string_view membership,
                                       std::string_view mounts) {
  const Group group = groupOf(controller, membership).value_or(Group{false, "/"});
  std::vector<Mount> shown = mountsOf(group, controller, mounts);
  // In a chroot or a sandbox, mountinfo may not list the usual place.
  if (shown.empty())
    shown.push_back({"/", group.isVersion1 ? concat("/sys/fs/cgroup/", controller) : "/sys/fs/cgroup"});

  std::vector<std::string> folders;
  for (const Mount& mount : shown) {
    const std::optional<std::string_view> below = pathBelow(mount.root, group.path);
    if (!below) continue;
    for (std::string_view path = *below; !path.empty(); path = path.substr(0, path.rfind('/')))
      folders.push_back(concat(mount.folder, path));
    folders.push_back(mount.folder);
  }
  return folders;
}

}  // namespace weft
