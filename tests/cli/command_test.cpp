#include <gmock/gmock.h>
#include <png.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

namespace {

using testing::HasSubstr;

struct Outcome {
  int status;
  std::string output;
};

Outcome weft(const std::string& arguments, const std::string& environment = "") {
  const std::string line = environment + " '" WEFT_COMMAND "' " + arguments + " 2>&1";
  std::FILE* pipe = popen(line.c_str(), "r");  // NOLINT(bugprone-command-processor): as a user runs it
  std::string output;
  for (int character = 0; (character = std::fgetc(pipe)) != EOF;) output += static_cast<char>(character);
  const int status = pclose(pipe);
  return {WEXITSTATUS(status), output};
}

void expectOutcome(const Outcome& outcome, int status, const std::string& text) {
  EXPECT_EQ(outcome.status, status);
  EXPECT_THAT(outcome.output, HasSubstr(text));
}

TEST(Command, ExplainsItself) {
  expectOutcome(weft("--help"), 0, "demo [--output FILE.png]");
  expectOutcome(weft("demo --help"), 0, "Usage: weft demo");
  EXPECT_THAT(weft("--version").output, testing::MatchesRegex("weft [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(Command, NamesWhatIsWrong) {
  expectOutcome(weft(""), 2, "Usage: weft COMMAND");
  expectOutcome(weft("weave"), 2, "'weave' is not a command");
  expectOutcome(weft("demo --output"), 2, "needs a file name");
  expectOutcome(weft("demo sheet.png"), 2, "unexpected argument 'sheet.png'");
  expectOutcome(weft("demo", "OCL_ICD_VENDORS=/nonexistent"), 1, "set OCL_ICD_VENDORS");
  expectOutcome(weft("demo --output /nonexistent/sheet.png"), 1, "cannot write /nonexistent/sheet.png: No such file");
}

TEST(Command, DemoDrawsTheSheet) {
  const std::string path = testing::TempDir() + "weft-demo-" + std::to_string(getpid()) + ".png";
  expectOutcome(weft("demo --output '" + path + "'"), 0, "36 tiles");

  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_file(&image, path.c_str()));
  image.format = PNG_FORMAT_RGBA;
  std::vector<uint32_t> pixels(size_t{image.width} * image.height);
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  std::remove(path.c_str());
  // The labels and the nearest tiles have under two thousand colours between them; the rest come from filtering.
  EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 20000);
}

}  // namespace
