// Each EXPECT_EXIT starts this program afresh, with Weft not yet loaded.
#include <sched.h>

#include <cstdlib>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* kAddOne = "kernel void k(global int* p) { p[get_global_id(0)] += 1; }";

template <class Body>
void expectInFreshProcess(Body body, const char* standardError = "^$") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(body() ? 0 : 1), testing::ExitedWithCode(0), standardError);
}

cl_uint computeUnits() { return info<cl_uint>(clGetDeviceInfo, Session().device(), CL_DEVICE_MAX_COMPUTE_UNITS); }

bool addsOne(const Session& session) {
  std::vector<int> data(64, 6);
  session.run(kAddOne, {{data.size()}}, data);
  return data == std::vector<int>(64, 7);
}

TEST(Settings, ThreadsFollowTheAffinityMask) {
  expectInFreshProcess([] {
    unsetenv("WEFT_THREADS");
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && computeUnits() == 1 && addsOne(Session());
  });
}

TEST(Settings, ABadValueGetsOneLineAndTheDefault) {
  const auto expectLine = [](const char* name, const char* value, const std::string& advice) {
    const std::string line =
        std::string("^weft: ") + name + "=" + value + " is not valid: give " + advice + "[^\n]*\n$";
    expectInFreshProcess([&] { return setenv(name, value, 1) == 0 && computeUnits() >= 1; }, line.c_str());
  };
  expectLine("WEFT_THREADS", "0", "a number from 1 to 1024");
  expectLine("WEFT_THREADS", "2x", "a number from 1 to 1024");
  expectLine("WEFT_WIDTH", "3", "1, 2, 4, 8 or 16");
  expectLine("WEFT_COMPILE_SECONDS", "-1", "a whole number; using 30");
  expectLine("WEFT_LOG", "errors,all", "any of errors, build");
  expectLine("WEFT_TUNING", "sometimes", "auto, never or always; using auto");
  expectLine("WEFT_DEVICE_TYPE", "fpga", "cpu or gpu; using cpu");
}

TEST(Settings, TheDeviceCanAnswerAsAGpu) {
  expectInFreshProcess([] {
    setenv("WEFT_DEVICE_TYPE", "gpu", 1);
    const auto context = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr);
    const auto device = info<cl_device_id>(clGetContextInfo, context.get(), CL_CONTEXT_DEVICES);
    return info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
  });
}

TEST(Settings, AStrict12DeviceRefusesWhatIsLaterAndNamesItsVersion) {
  const auto refusesAll = [] {
    setenv("WEFT_OPENCL", "1.2", 1);
    setenv("WEFT_LOG", "errors", 1);
    const Session session;
    const Owned<cl_kernel> kernel = Session::kernel(session.build("kernel void k() {}"));
    const auto platform = info<cl_platform_id>(clGetDeviceInfo, session.device(), CL_DEVICE_PLATFORM);
    const size_t none = 0;
    bool good =
        clSVMAlloc(session.context(), 0, 64, 0) == nullptr &&
        refusalOf(clCloneKernel, kernel.get()) == CL_INVALID_OPERATION &&
        refusalOf(clCreateBuffer, session.context(), CL_MEM_SVM_ATOMICS, 4, nullptr) == CL_INVALID_VALUE &&
        clEnqueueNDRangeKernel(session.queue(), kernel.get(), 1, nullptr, &none, nullptr, 0, nullptr, nullptr) ==
            CL_INVALID_GLOBAL_WORK_SIZE &&
        !clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR") &&
        info<cl_uint>(clGetDeviceInfo, session.device(), CL_DEVICE_NUMERIC_VERSION) == CL_MAKE_VERSION(1, 2, 0) &&
        info<cl_bitfield>(clGetDeviceInfo, session.device(), CL_DEVICE_HALF_FP_CONFIG) == 0;
    for (cl_uint query = CL_DEVICE_TYPE; query <= CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR; ++query) {
      const bool isOf12 = query <= CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT ||
                          (query >= CL_DEVICE_NUMERIC_VERSION && query <= CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION) ||
                          (query >= CL_DEVICE_UUID_KHR && query <= CL_DEVICE_NODE_MASK_KHR);
      good &= clGetDeviceInfo(session.device(), query, 0, nullptr, nullptr) == (isOf12 ? CL_SUCCESS : CL_INVALID_VALUE);
    }
    return good;
  };
  expectInFreshProcess(refusesAll,
                       "clSVMAlloc needs OpenCL 2.0, which WEFT_OPENCL=1.2 turns off.*clCloneKernel needs OpenCL 2.1.*"
                       "CL_MEM_SVM_ATOMICS needs OpenCL 2.0.*has a 0 needs OpenCL 2.1.*PIPE_SUPPORT needs OpenCL 3.0");
}

TEST(Settings, A30DeviceRefusesOnlyWhat31Adds) {
  const auto refuses = [] {
    setenv("WEFT_OPENCL", "3.0", 1);
    setenv("WEFT_LOG", "errors", 1);
    const Session session;
    const Owned<cl_kernel> kernel = Session::kernel(session.build("kernel void k(local int* p) {}", "-cl-std=CL3.0"));
    const char* source = "";
    const auto program = create(clCreateProgramWithSource, session.context(), 1, &source, nullptr);
    return info<cl_uint>(clGetDeviceInfo, session.device(), CL_DEVICE_NUMERIC_VERSION) == CL_MAKE_VERSION(3, 0, 0) &&
           !listOf<cl_name_version>(clGetDeviceInfo, session.device(), CL_DEVICE_ILS_WITH_VERSION).empty() &&
           clSetKernelArg(kernel.get(), 0, 0, nullptr) == CL_INVALID_ARG_SIZE &&
           clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL3.1", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE;
  };
  expectInFreshProcess(refuses, "cannot be 0 before OpenCL 3.1.*-cl-std=CL3.1 needs OpenCL 3.1");
}

TEST(Settings, TuningForcesOrForbidsWhatTheCostModelDecides) {
  const auto expectLog = [](const char* tuning, const char* log) {
    const auto launch = [&] {
      setenv("WEFT_TUNING", tuning, 1);
      setenv("WEFT_LOG", "build", 1);
      std::vector<int> data(1024);
      Session().run("kernel void k(global int* p) { p[get_global_id(1) * 32 + get_global_id(0)] = 7; }", {{32, 32}},
                    data);
      return data == std::vector<int>(1024, 7);
    };
    expectInFreshProcess(launch, log);
  };
  expectLog("auto", "the lanes lie along dimension 0");
  expectLog("always", "the lanes lie along dimension 1");
  expectLog("never", "^weft: program[^\n]*\nweft: kernel k: width[^\n]*\n$");
}

TEST(Settings, FailuresAreLoggedOnlyOnRequest) {
  const auto failOnce = [] { return clEnqueueMarker(Session().queue(), nullptr) == CL_INVALID_VALUE; };
  expectInFreshProcess(failOnce);
  expectInFreshProcess([&] { return setenv("WEFT_LOG", "errors", 1) == 0 && failOnce(); },
                       "^weft: clEnqueueMarker: CL_INVALID_VALUE: event is NULL[^\n]*\n$");
}

}  // namespace
}  // namespace weft::test
