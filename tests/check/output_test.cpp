// What a user sees, and the settings that choose it. Each case needs a process of its own.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kFaulty = R"(int share(int total, int parts) { return total / parts; }
kernel void k(global int* out) {
  out[0] = get_global_id(0);
	if (get_global_id(0) == 1) out[1] = share(6, out[4]);
})";

class Output : public testing::Test {
 protected:
  Output() {
    fs::create_directories(folder);
    write("source.cl", kFaulty);
  }
  ~Output() override { fs::remove_all(folder); }

  void write(const std::string& name, const std::string& text) const { std::ofstream(folder / name) << text; }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder / name).rdbuf();
    return text.str();
  }

  // Standard error, after one group of each size.
  std::string run(const std::string& environment, const std::string& sizes = "4") const {
    const std::string command = "cd '" + folder.string() +
                                "' && WEFT_REPORT= WEFT_CHECK=1 WEFT_THREADS=1 WEFT_SOURCE_ROOT=none " + environment +
                                " '" RUN_SOURCE "' source.cl '' " + sizes + " >/dev/null 2>errors";
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    return read("errors");
  }

  const fs::path folder = testing::TempDir() + "weft-check-output-" + std::to_string(getpid());
};

TEST_F(Output, ReadsLikeACompilersAndEndsWithCounts) {
  EXPECT_EQ(run("WEFT_CHECK=integer-division,out-of-bounds", "4 4"),
            "input.cl:4:47: error: reads element 4 of `out`, which has 4 [out-of-bounds]\n"
            "    4 | \tif (get_global_id(0) == 1) out[1] = share(6, out[4]);\n"
            "      | \t                                             ^\n"
            "weft: note: in kernel `k`, work-item (1, 0, 0)\n"
            "input.cl:1:48: error: divides by zero [integer-division]\n"
            "    1 | int share(int total, int parts) { return total / parts; }\n"
            "      |                                                ^\n"
            "input.cl:4:38: note: in `share`, called here\n"
            "    4 | \tif (get_global_id(0) == 1) out[1] = share(6, out[4]);\n"
            "      | \t                                    ^\n"
            "weft: note: in kernel `k`, work-item (1, 0, 0)\n"
            "weft: 2 findings\n"
            "         2 x out-of-bounds at input.cl:4:47 in kernel `k`\n"
            "         2 x integer-division at input.cl:1:48 in kernel `k`\n");
}

TEST_F(Output, IsTheSameFromTheCache) {
  const std::string first = run("WEFT_CACHE=cache");
  EXPECT_THAT(first, HasSubstr("3 findings"));
  EXPECT_EQ(run("WEFT_CACHE=cache WEFT_CHECK=0", "8"), "");
  EXPECT_EQ(run("WEFT_CACHE=cache"), first);
}

TEST_F(Output, KeepsItsReportInTheFirstFormat) {
  run("WEFT_CHECK=data-race WEFT_REPORT=report");
  std::ostringstream sample;
  sample << std::ifstream(SAMPLES "/report1.jsonl").rdbuf();
  EXPECT_EQ(read("report"), sample.str());
}

TEST_F(Output, QuotesAnySourceAsText) {
  write("source.cl",
        "\xef\xbb\xbf\r\n#line 70 \"made.cl\"\r\nkernel void k(global int* o) { /* \xc3\xa9\x1b\xff\" */ o[9] = 1; }");
  EXPECT_THAT(run("WEFT_REPORT=report"),
              AllOf(HasSubstr("made.cl:70:"), HasSubstr("/* \xc3\xa9?\xff\" */ o[9] = 1; }\n")));
  EXPECT_THAT(read("report"), HasSubstr("/* \xc3\xa9\\u001b\\\" */"));
}

TEST_F(Output, KeepsEightBitControlsFromTheTerminal) {
  write("source.cl", "kernel void k(global int* o) { o[9] = 1; }  // <\xc2\x9b\xc2\xa9>");
  EXPECT_THAT(run(""), HasSubstr("// <?\xc2\xa9>"));
}

TEST_F(Output, LeavesOutOtherKernelsAndSuppressedFindings) {
  EXPECT_EQ(run("WEFT_CHECK_KERNELS='blur*,sharpen'", "8"), "");
  EXPECT_THAT(run("WEFT_CHECK_KERNELS='blur,k*' WEFT_SUPPRESS='" SAMPLES "/suppressions1.txt'"),
              AllOf(HasSubstr("1 finding\n"), HasSubstr("out-of-bounds")));
}

TEST_F(Output, ReadsSuppressionsWithAnyLineEnds) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string rules = std::string("\xef\xbb\xbfweft-suppressions 1 # caf\xc3\xa9") + end + end + "* k";
    write("rules", rules);
    EXPECT_THAT(run("WEFT_SUPPRESS=rules"), Not(HasSubstr("[out-of-bounds]")));
    write("rules", rules + end + "race k");
    EXPECT_THAT(run("WEFT_SUPPRESS=rules"), AllOf(HasSubstr("on line 4"), HasSubstr("[out-of-bounds]")));
  }
}

TEST_F(Output, NamesWhatIsWrongWithASetting) {
  EXPECT_THAT(run("WEFT_CHECK=races", "8"), AllOf(HasSubstr("WEFT_CHECK=races is not valid"), HasSubstr("data-race")));
  write("rules", "weft-suppressions 1\ndata-race k\nrace k\n");
  EXPECT_THAT(run("WEFT_SUPPRESS=rules WEFT_REPORT=absent/report"),
              AllOf(HasSubstr("names no kind of finding on line 3"), HasSubstr("cannot open the file of WEFT_REPORT"),
                    HasSubstr("3 findings")));
}

TEST_F(Output, LeavesOutKindsByName) {
  write("source.cl", R"(kernel void k(global int* out) {
    local int ring[4];
    ring[get_local_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[0] = ring[get_local_id(0) ^ 1] + get_local_id(0);
  })");
  EXPECT_THAT(run(""), AllOf(HasSubstr("lacks only CLK_LOCAL_MEM_FENCE"), HasSubstr("2 findings")));
  for (const char* kinds : {"WEFT_CHECK=-missing-fence", "WEFT_CHECK=data-race,-missing-fence"})
    EXPECT_THAT(run(kinds), AllOf(Not(HasSubstr("lacks only")), HasSubstr("1 finding\n")));
  EXPECT_EQ(run("WEFT_CHECK=1,-data-race"), "");
}

TEST_F(Output, ChecksLeaveAKernelVectorized) {
  EXPECT_THAT(run("WEFT_LOG=build WEFT_WIDTH=4"), AllOf(HasSubstr("kernel k: width 4"), HasSubstr("3 findings")));
  EXPECT_THAT(run("WEFT_CHECK=out-of-bounds,image-bounds WEFT_LOG=build WEFT_WIDTH=4"),
              AllOf(HasSubstr("kernel k: width 4"), HasSubstr("[out-of-bounds]"), Not(HasSubstr("[data-race]"))));
}

}  // namespace
