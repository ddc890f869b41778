#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <sstream>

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

// Clang's own header, preprocessed for the extensions that the device reports.
std::string clangDeclarations(const Session& session) {
  char extensions[4096];
  check(clGetDeviceInfo(session.device(), CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, nullptr));
  std::string enabled = "-all";
  std::string macros;
  for (const std::string& extension : split(extensions, ' ')) {
    enabled += ",+" + extension;
    macros += " -D" + extension;
  }
  const std::string command = WEFT_CLANG
                              " --target=spir64 -cl-std=CL1.2 -cl-no-stdinc -Xclang -finclude-default-header"
                              " -Xclang -cl-ext=" +
                              enabled + macros + " -w -E -P -x cl /dev/null";
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): no part comes from outside
  std::string text;
  char block[4096];
  while (const size_t size = pipe ? std::fread(block, 1, sizeof block, pipe) : 0) text.append(block, size);
  EXPECT_EQ(pipe ? pclose(pipe) : -1, 0) << command;
  return text;
}

// "float ATTRIBUTES f(int, float*)" gives "void call7(int p0, float* p1) { f(p0, p1); }".
std::string callerOf(const std::string& declaration, size_t number) {
  const size_t open = declaration.rfind('(');
  const size_t name = declaration.find_last_of(" )", open) + 1;
  std::string parameters;
  std::string arguments;
  for (const std::string& type : split(declaration.substr(open + 1, declaration.rfind(')') - open - 1), ',')) {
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
  std::string source;
  size_t overloads = 0;
  for (const std::string& declaration : split(clangDeclarations(session), ';'))
    if (declaration.find("overloadable") != std::string::npos) source += callerOf(declaration, overloads++);
  EXPECT_GT(overloads, 9000);
  EXPECT_NO_THROW(session.build(source, "-w"));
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
