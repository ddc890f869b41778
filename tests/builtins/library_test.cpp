#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <regex>
#include <sstream>

#include "abi/versions.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    if (!part.empty()) parts.push_back(part);
  return parts;
}

// Clang's own header, preprocessed for the extensions and features that the device has.
std::string clangDeclarations(const std::string& standard) {
  std::string enabled = "-all";
  std::string macros;
  for (const Offer& offer : offersOf(Version::k30)) {
    if (offer.kind == Offer::Feature && standard == "CL1.2") continue;
    enabled.append(",+").append(offer.name);
    macros.append(" -D").append(offer.name);
  }
  const std::string command = WEFT_CLANG " --target=spir64 -cl-std=" + standard +
                              " -cl-no-stdinc -Xclang -finclude-default-header -Xclang -cl-ext=" + enabled + macros +
                              " -w -E -P -x cl /dev/null";
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): no part comes from outside
  std::string text;
  char block[4096];
  while (const size_t size = pipe ? std::fread(block, 1, sizeof block, pipe) : 0) text.append(block, size);
  EXPECT_EQ(pipe ? pclose(pipe) : -1, 0) << command;
  return text;
}

// A few of the header's parameters have names.
std::string withoutName(const std::string& parameter) {
  static const std::regex named(
      R"(\s*(.*(\*|\b(void|u?char|u?short|u?int|u?long|half|float|double|bool|\w+_t|memory_\w+|cl_mem_\w+)\d*\b))\s*\w*\s*)");
  std::smatch parts;
  return std::regex_match(parameter, parts, named) ? parts.str(1) : parameter;
}

// "float ATTRIBUTES f(int, float*)" gives "void call7(int p0, float* p1) { f(p0, p1); }".
std::string callerOf(const std::string& declaration, size_t number) {
  const size_t open = declaration.rfind('(');
  const size_t name = declaration.find_last_of(" )", open) + 1;
  std::string parameters;
  std::string arguments;
  for (const std::string& parameter : split(declaration.substr(open + 1, declaration.rfind(')') - open - 1), ',')) {
    const std::string type = withoutName(parameter);
    if (type == "void") continue;
    const std::string argument = "p" + std::to_string(arguments.size());
    parameters.append(parameters.empty() ? "" : ", ").append(type).append(" ").append(argument);
    arguments.append(arguments.empty() ? "" : ", ").append(argument);
  }
  return "void call" + std::to_string(number) + "(" + parameters + ") { (void)" +
         declaration.substr(name, open - name) + "(" + arguments + "); }\n";
}

// A build fails, naming the function, if the program calls one that the library lacks.
TEST(Library, HasEveryOverloadThatClangDeclares) {
  const Session session;
  for (const std::string standard : {"CL1.2", "CL3.0"}) {
    std::string source;
    size_t overloads = 0;
    for (const std::string& declaration : split(clangDeclarations(standard), ';'))
      if (declaration.find("overloadable") != std::string::npos) source += callerOf(declaration, overloads++);
    EXPECT_GT(overloads, 9000);
    EXPECT_NO_THROW(session.build(source, "-w -cl-std=" + standard)) << standard;
  }
}

TEST(Library, HasCtzForAnyExpression) {
  std::vector<int> results{8, 0, 0};
  Session().run("kernel void k(global int* p) { int i = 0; p[1] = ctz(p[i++]); p[2] = ctz(ctz(i + 15)) + 10 * i; }",
                {{1}}, results);
  EXPECT_THAT(results, testing::ElementsAre(8, 3, 12));
}

TEST(Library, LeavesTheNameOfALaterBuiltInFree) {
  std::vector<int> results{8, 0};
  Session().run(R"(
    int ctz(int x, int y) { return x + y; }
    kernel void k(global int* p) { p[1] = ctz(p[0], 1); })",
                {{1}}, results);
  EXPECT_EQ(results[1], 9);
  Session().run(R"(
    int twice(int ctz) { return 2 * ctz; }
    kernel void k(global int* p) { int ctz(int); p[1] = ctz(p[0]); }
    int ctz(int x) { return twice(x); })",
                {{1}}, results);
  EXPECT_EQ(results[1], 16);
}

TEST(Library, AProgramsOwnDefinitionServesOnlyItsOwnCalls) {
  std::vector<int> results{0x10000, 0};
  Session().run(R"(
    __attribute__((overloadable)) int mul_hi(int x, int y) { return -5; }
    kernel void k(global int* p) {
      p[1] = mad_hi(p[0], p[0], 10);
      p[0] = mul_hi(p[0], p[0]);
    })",
                {{1}}, results);
  EXPECT_THAT(results, testing::ElementsAre(-5, 11));
}

}  // namespace
}  // namespace weft::test
