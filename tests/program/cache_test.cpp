#include <unistd.h>
#include <utime.h>

#include <cstdio>
#include <ctime>
#include <regex>

#include "program/program_fixture.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;

class Cache : public ProgramFixture {
 protected:
  // All that run_source prints for source.cl, with the cache in the test's folder.
  std::string runProcess(const std::string& options = "", const std::string& environment = "",
                         const std::string& sizes = "") const {
    const std::string command = "cd '" + folder.string() + "' && WEFT_CACHE=cache WEFT_LOG=build " + environment +
                                " '" RUN_SOURCE "' source.cl '" + options + "' " + sizes + " >output 2>&1";
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    return readFile(folder / "output");
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const fs::path& path : fs::directory_iterator(folder / "cache"))
      if (path.filename().string().starts_with("llvmcache-")) paths.push_back(path);
    return paths;
  }

  // A sparse file that was last used some days ago.
  fs::path plant(const std::string& name, const std::string& start, uintmax_t bytes, int daysAgo) const {
    writeFile("cache/" + name, start);
    fs::path path = folder / "cache" / name;
    fs::resize_file(path, bytes);
    age(path, daysAgo);
    return path;
  }

  // Its key is 16 times this letter.
  fs::path plantEntry(char letter, uintmax_t bytes, int daysAgo) const {
    std::string name = "llvmcache-";
    for (int byte = 0; byte < 16; ++byte) name += {'6', static_cast<char>('1' + letter - 'a')};
    return plant(name, std::string(16, letter), bytes, daysAgo);
  }

  static void age(const fs::path& path, int days) {
    const time_t then = time(nullptr) - time_t{days} * 86400;
    const utimbuf times{.actime = then, .modtime = then};
    EXPECT_EQ(utime(path.c_str(), &times), 0);
  }

  void makePruningDue() const { writeFile("cache/weft-tally", std::string(5000, '|')); }
};

using Settings = Cache;

auto compiles(int result) {
  return AllOf(HasSubstr("front end"), HasSubstr("code generation"), HasSubstr("result " + std::to_string(result)));
}

auto hits(int result) {
  return AllOf(Not(HasSubstr("front end")), Not(HasSubstr("code generation")),
               HasSubstr("result " + std::to_string(result)));
}

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_F(Cache, SparesASecondProcessTheCompiler) {
  writeFile("source.cl", storing("N"));
  EXPECT_THAT(runProcess("-DN=1"), compiles(1));
  EXPECT_THAT(runProcess("-DN=2"), compiles(2));
  EXPECT_THAT(runProcess("-DN=1"), hits(1));
  EXPECT_THAT(runProcess("-DN=1", "WEFT_CPU=" OLDEST_CPU), AllOf(HasSubstr("code generation"), HasSubstr("result 1")));
  EXPECT_THAT(runProcess("-DN=1", "WEFT_CACHE=0"), compiles(1));
}

TEST_F(Cache, NoticesChangedAndNewHeaders) {
  writeFile("source.cl", "#include <n.h>\n" + storing("N"));
  writeFile("late/n.h", "#define N 1");
  EXPECT_THAT(runProcess("-Iearly -Ilate"), compiles(1));
  writeFile("late/n.h", "#define N 2");
  EXPECT_THAT(runProcess("-Iearly -Ilate"), compiles(2));
  writeFile("early/n.h", "#define N 3");
  EXPECT_THAT(runProcess("-Iearly -Ilate"), compiles(3));
  EXPECT_THAT(runProcess("-Iearly -Ilate"), hits(3));
}

TEST_F(Cache, NoticesWhereASymbolicLinkLeads) {
  writeFile("source.cl", "#include <link/../n.h>\n" + storing("N"));
  writeFile("n.h", "#define N 1");
  writeFile("here/file", "");
  writeFile("far/n.h", "#define N 2");
  writeFile("far/away/file", "");
  fs::create_directory_symlink("here", folder / "link");
  EXPECT_THAT(runProcess(), compiles(1));
  fs::remove(folder / "link");
  fs::create_directory_symlink("far/away", folder / "link");
  EXPECT_THAT(runProcess(), compiles(2));
  EXPECT_THAT(runProcess(), hits(2));
}

TEST_F(Cache, KeepsNoProgramThatReadsTheClock) {
  writeFile("source.cl", storing("sizeof(__TIME__)"));
  runProcess();
  EXPECT_THAT(runProcess(), HasSubstr("front end"));
}

TEST_F(Cache, OnlyCostsTimeWhenDamagedOrUnwritable) {
  writeFile("source.cl", storing("5"));
  runProcess();
  ASSERT_EQ(entries().size(), 2);
  for (const fs::path& path : entries()) {
    std::string bytes = readFile(path);
    bytes[bytes.size() / 2] ^= 4;
    writeFile(path, bytes);
  }
  EXPECT_THAT(runProcess(), compiles(5));
  for (const fs::path& path : entries()) fs::resize_file(path, 20);
  EXPECT_THAT(runProcess(), compiles(5));
  EXPECT_THAT(runProcess(), hits(5));
  EXPECT_THAT(runProcess("", "WEFT_CACHE=source.cl/cache"), compiles(5));
}

TEST_F(Cache, DropsTheEntriesUsedLeastRecentlyWhenFull) {
  writeFile("source.cl", storing("N"));
  runProcess("-DN=1");
  for (const fs::path& path : entries()) age(path, 9);
  const fs::path older = plantEntry('a', 600 << 20, 2);
  const fs::path newer = plantEntry('b', 600 << 20, 1);
  EXPECT_THAT(runProcess("-DN=1"), hits(1));
  makePruningDue();
  runProcess("-DN=2");
  EXPECT_FALSE(fs::exists(older));
  EXPECT_TRUE(fs::exists(newer));
  EXPECT_THAT(runProcess("-DN=1"), hits(1));
}

TEST_F(Cache, DeletesOnlyWhatItWrote) {
  writeFile("source.cl", storing("6"));
  const std::vector<std::string> names{"Thin-section.tif", "llvmcache-notes", "llvmcache-" + std::string(32, 'a'),
                                       "llvmcache-" + std::string(40, '0'), "weft-drafts/letter.txt"};
  for (const std::string& name : names) plant(name, "mine", 1 << 30, 2);
  const fs::path entry = plantEntry('a', 1 << 30, 1);
  makePruningDue();
  runProcess();
  EXPECT_FALSE(fs::exists(entry));
  for (const std::string& name : names) EXPECT_TRUE(fs::exists(folder / "cache" / name)) << name;
}

TEST_F(Cache, RunsNoEntryThatOthersCanWrite) {
  writeFile("source.cl", storing("7"));
  runProcess();
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    for (const fs::path& path : entries()) fs::permissions(path, others, fs::perm_options::add);
    EXPECT_THAT(runProcess(), compiles(7));
    EXPECT_THAT(runProcess(), hits(7));
  }
}

TEST_F(Cache, RunsNoEntryThatAnotherUserOwns) {
  writeFile("source.cl", storing("8"));
  runProcess();
  for (const fs::path& path : entries())
    if (chown(path.c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a file away";
  EXPECT_THAT(runProcess(), compiles(8));
}

class Variants : public Cache {
 protected:
  // How many it takes to launch groups of these sizes.
  size_t compilesFor(std::initializer_list<std::vector<int>> runs) {
    writeFile("source.cl", storing("get_local_size(0)"));
    std::string sizes;
    std::string results;
    for (const std::vector<int>& run : runs)
      for (const int size : run) {
        sizes += std::to_string(size) + ' ';
        results += "result " + std::to_string(size) + '\n';
      }
    const std::string output = runProcess("", "WEFT_WIDTH=1", sizes);
    EXPECT_THAT(std::regex_replace(output, std::regex("weft: .*\n"), ""), HasSubstr(results));
    return occurrences(output, "kernel k: width 1");
  }

  static std::vector<int> upTo(int last, int repeats = 1) {
    std::vector<int> sizes;
    for (int size = 1; size <= last; ++size) sizes.insert(sizes.end(), repeats, size);
    return sizes;
  }
};

TEST_F(Variants, KeysThatComeOnceShareGenericCodeAfterTheFirstFew) { EXPECT_EQ(compilesFor({upTo(60)}), 32 + 1); }

TEST_F(Variants, AKeyThatComesAgainGetsItsOwnCodeHoweverManyCameBefore) {
  EXPECT_EQ(compilesFor({upTo(60), {60, 60, 60}}), 32 + 1 + 1);
}

TEST_F(Variants, TheLeastRecentlyUsedIsEvicted) {
  const size_t filling = compilesFor({upTo(255, 2)});
  EXPECT_EQ(filling, 255 + 1);
  EXPECT_EQ(compilesFor({upTo(255, 2), {1, 256, 256, 1, 1}}), filling + 1);
  EXPECT_EQ(compilesFor({upTo(255, 2), {1, 256, 256, 2, 2}}), filling + 2);
}

TEST_F(Variants, ManyKernelsOfOneProgramEachFindWhatTheyShare) {
  std::string source = "constant int table[] = {3, 4}; int twice(int x) { return 2 * x; }";
  for (int index = 0; index < 200; ++index)
    source += "kernel void " + (index == 150 ? "k" : "other" + std::to_string(index)) +
              "(global int* out) { local int own; own = " + std::to_string(index) +
              "; *out = twice(table[*out]) + own; }";
  writeFile("source.cl", source);
  for (const char* environment : {"", "WEFT_CHECK=data-race"})
    EXPECT_THAT(runProcess("", environment), HasSubstr("result 156"));
}

TEST_F(Settings, KeepLoopsThatEndByThemselvesVectorized) {
  for (const std::string loop :
       {"int o = *p, e; do o = atomic_cmpxchg(p, e = o, as_int(as_float(o) + 1)); while (o != e);",
        "for (int o = *p; as_float(o) < id;) o = atomic_cmpxchg(p, o, as_int((float)id));",
        "while (as_float(*p) < id) atomic_cmpxchg(p, *p, as_int((float)id));",
        "for (int s = id;; s = (s + 1) & 7) { int o = atomic_cmpxchg(p + s, 0, 1); if (o == 0 || o == 1) break; }",
        "for (int j = 0; j < id; j++) if (j & 1 && atomic_inc(p) > 9) break;",
        "local int n; n = 2; barrier(CLK_LOCAL_MEM_FENCE); for (int j = 0; j < n; j++) atomic_inc(p);",
        "for (int j = 0; j < 99 && !*p; j++) if (j * j == id) *p = 1;"}) {
    writeFile("source.cl", "kernel void k(volatile global int* p) { int id = get_global_id(0);" + loop + "}");
    EXPECT_THAT(runProcess("", "WEFT_THREADS=1 WEFT_WIDTH=4", "4"), HasSubstr("width 4")) << loop;
  }
}

TEST_F(Settings, CompileALargeKernelOnceForAllShortRanges) {
  writeFile("source.cl", R"(
    #define TWICE(f) f(f(x))
    int add1(int x) { return x + 1; }
    int add8(int x) { x = TWICE(add1); x = TWICE(add1); x = TWICE(add1); return TWICE(add1); }
    int add64(int x) { x = TWICE(add8); x = TWICE(add8); x = TWICE(add8); return TWICE(add8); }
    int add512(int x) { x = TWICE(add64); x = TWICE(add64); x = TWICE(add64); return TWICE(add64); }
    kernel void k(global int* out) { int x = get_global_id(0); x = TWICE(ADD); out[get_global_id(0)] = TWICE(ADD); })");
  const std::string environment = "WEFT_THREADS=1 WEFT_WIDTH=8";
  const std::string large = runProcess("-DADD=add512", environment, "1 2 4 8");
  EXPECT_EQ(occurrences(large, "result 2048"), 4);
  EXPECT_EQ(occurrences(large, "kernel k: width"), 2);
  EXPECT_THAT(large, AllOf(HasSubstr("width 1"), HasSubstr("width 8")));
  EXPECT_THAT(runProcess("-DADD=add512", "WEFT_THREADS=4 WEFT_WIDTH=8", "8"), HasSubstr("width 8"));
  // Whatever the CPU's width, these are one vector and then whole pairs of them.
  const std::string growing = runProcess("-DADD=add512", "WEFT_THREADS=1", "4 8 16 32 64");
  EXPECT_EQ(occurrences(growing, "kernel k: width") - occurrences(growing, "kernel k: width 1;"), 1) << growing;
  EXPECT_EQ(occurrences(runProcess("-DADD=add1", environment, "1 2 4 8"), "kernel k: width"), 4);
}

TEST_F(Settings, CompileAKernelThatStaysScalarOnceAsItsRangeGrows) {
  writeFile("source.cl", "kernel void k(global int* out) { atomic_add(out, get_global_id(0) + 1); }");
  const std::string output = runProcess("-cl-opt-disable", "WEFT_THREADS=1 WEFT_WIDTH=8", "1 3 8 12");
  EXPECT_EQ(occurrences(output, "kernel k: width"), 1);
  EXPECT_THAT(output, HasSubstr("result 1\nresult 6\nresult 36\nresult 78\n"));
}

TEST_F(Settings, LogCodeAndRefuseAnUnknownCpu) {
  writeFile("source.cl", storing("123456"));
  // AArch64 loads the number by halves.
  EXPECT_THAT(runProcess("", "WEFT_LOG=ir,asm"),
              AllOf(HasSubstr("i32 123456"), testing::ContainsRegex("[$]123456|#57920")));
  EXPECT_THAT(runProcess("", "WEFT_CPU=abacus"),
              AllOf(HasSubstr("WEFT_CPU=abacus"), HasSubstr(OLDEST_CPU), HasSubstr("result 123456")));
}

}  // namespace
}  // namespace weft::test
