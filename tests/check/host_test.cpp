// The kinds that concern what the host does: access-mode, mapped-access, queue-race and api.
#include <atomic>
#include <thread>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using Host = CheckFixture;

TEST_F(Host, FlagsLimitWhatAKernelMayDo) {
  run(R"(kernel void k(global int* in, global int4* out) {
           out->y = *in;
           atomic_xchg((global int*)out, 1);
           *in = 1;  // ! access-mode
           out->z += 1;  // ! access-mode
         })",
      {{1}}, part(zeros(256), 128, 4, CL_MEM_READ_ONLY), zeros(16, CL_MEM_WRITE_ONLY));
}

TEST_F(Host, AMappingReservesItsOwnBytes) {
  const Owned<cl_mem> whole = zeros(256);
  const auto map = [&](cl_map_flags flags, size_t offset) {
    return clEnqueueMapBuffer(session.queue(), whole.get(), CL_TRUE, flags, offset, 8, 0, nullptr, nullptr, nullptr);
  };
  const std::vector<void*> mappings{map(CL_MAP_READ, 128), map(CL_MAP_WRITE, 144)};
  run(R"(kernel void k(global int* data) {
           data[2] = data[1] + data[6];
           data[1] = 0;  // ! mapped-access
           data[3] = data[5];  // ! mapped-access
         })",
      {{1}}, part(whole, 128, 128));
  for (void* mapping : mappings)
    check(clEnqueueUnmapMemObject(session.queue(), whole.get(), mapping, 0, nullptr, nullptr));
  run("kernel void k(global int* data) { data[get_global_id(0)] += 1; }", {{64}}, whole);
}

TEST_F(Host, AFailedCallIsNamedWithItsReason) {
  const Owned<cl_mem> buffer = zeros(4);
  cl_long value = 0;
  for (int attempt = 0; attempt < 2; ++attempt)
    clEnqueueReadBuffer(session.queue(), buffer.get(), CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  cl_uint count = 0;
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, nullptr, &count);
  EXPECT_THAT(takeFindings(), ElementsAre(AllOf(HasSubstr("clEnqueueReadBuffer returned CL_INVALID_VALUE: 8 bytes"),
                                                HasSubstr(R"("count":2})"))));
}

class LateQueue : public CheckFixture {
 protected:
  // Makes a second queue once a launch on the first is under way, and exits with the number of findings.
  [[noreturn]] void fillAfterLaunch(const std::string& body, size_t element) const {
    alignas(128) static std::array<cl_int, 3> words;
    cl_mem data = clCreateBuffer(session.context(), CL_MEM_USE_HOST_PTR, sizeof words, words.data(), nullptr);
    const Owned<cl_kernel> kernel = compile("kernel void k(global int* data) {" + body + "}");
    check(clSetKernelArg(kernel.get(), 0, sizeof data, &data));
    check(clEnqueueTask(session.queue(), kernel.get(), 0, nullptr, nullptr));
    check(clFlush(session.queue()));
    while (std::atomic_ref(words.back()) == 0) std::this_thread::yield();

    cl_command_queue second = clCreateCommandQueue(session.context(), session.device(), 0, nullptr);
    const cl_int value = 2;
    check(clEnqueueFillBuffer(second, data, &value, 4, 4 * element, 4, 0, nullptr, nullptr));
    for (cl_command_queue queue : {second, session.queue()}) check(clFinish(queue));
    std::exit(static_cast<int>(takeFindings().size()));
  }
};

// Each case needs a process that has had only one queue.
TEST_F(LateQueue, RacesOnlyWithBytesThatAnEarlierLaunchTouched) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fillAfterLaunch("data[0] = data[2] = 1;", 1), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(fillAfterLaunch("data[0] = data[2] = 1;", 2), testing::ExitedWithCode(1), "queue-race");
  EXPECT_EXIT(fillAfterLaunch("data[0] = data[1] = data[2] = 1;", 1), testing::ExitedWithCode(1), "queue-race");
}

class Queues : public CheckFixture {
 protected:
  Owned<cl_command_queue> queue(cl_command_queue_properties properties = 0) const {
    return Owned<cl_command_queue>(clCreateCommandQueue(session.context(), session.device(), properties, nullptr));
  }

  Owned<cl_event> fill(const Owned<cl_command_queue>& on, size_t element, cl_event after = nullptr) const {
    const cl_int value = 1;
    cl_event done = nullptr;
    check(clEnqueueFillBuffer(on.get(), data.get(), &value, 4, 4 * element, 4, after ? 1 : 0, after ? &after : nullptr,
                              &done));
    return Owned<cl_event>(done);
  }

  // Reads element 0.
  void launch(const Owned<cl_command_queue>& on, cl_event after = nullptr) const {
    const cl_mem handle = data.get();
    check(clSetKernelArg(reader.get(), 0, sizeof handle, &handle));
    check(clEnqueueTask(on.get(), reader.get(), after ? 1 : 0, after ? &after : nullptr, nullptr));
  }

  std::vector<std::string> settle() const {
    for (const auto* each : {&first, &second, &unordered}) check(clFinish(each->get()));
    return takeFindings();
  }

  const Owned<cl_mem> data = zeros(16);
  const Owned<cl_kernel> reader = compile("kernel void k(global int* data) { if (data[0] > 5) data[1] = 0; }");
  const Owned<cl_command_queue> first = queue();
  const Owned<cl_command_queue> second = queue();
  const Owned<cl_command_queue> unordered = queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
};

TEST_F(Queues, RaceEvenIfOneCommandIsLongOver) {
  const Owned<cl_event> gate(clCreateUserEvent(session.context(), nullptr));
  launch(second, gate.get());
  const Owned<cl_event> filled = fill(first, 0);
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_THAT(settle(),
              ElementsAre(AllOf(HasSubstr("queue-race"), HasSubstr("clEnqueueFillBuffer"), HasSubstr("bytes 0 to 3"))));
}

TEST_F(Queues, RaceWithinAnOutOfOrderQueueDespiteAMarker) {
  fill(unordered, 0);
  check(clEnqueueMarkerWithWaitList(unordered.get(), 0, nullptr, nullptr));
  launch(unordered);
  EXPECT_THAT(settle(), ElementsAre(HasSubstr("queue-race")));
}

TEST_F(Queues, DoNotRaceOnOtherBytesOrOnReads) {
  fill(first, 1);
  launch(second);
  launch(unordered);
  EXPECT_THAT(settle(), IsEmpty());
}

TEST_F(Queues, DoNotRaceOnInterleavedBytes) {
  const Owned<cl_kernel> writer = compile("kernel void k(global int* data, int i) { data[i] = data[i + 2] = 1; }");
  const auto write = [&](const Owned<cl_command_queue>& on, cl_int element) {
    cl_mem handle = data.get();
    check(clSetKernelArg(writer.get(), 0, sizeof handle, &handle));
    check(clSetKernelArg(writer.get(), 1, sizeof element, &element));
    check(clEnqueueTask(on.get(), writer.get(), 0, nullptr, nullptr));
  };
  write(first, 0);
  write(second, 1);
  EXPECT_THAT(settle(), IsEmpty());
  write(first, 1);
  write(second, 1);
  EXPECT_THAT(settle(), ElementsAre(HasSubstr("queue-race")));
}

TEST_F(Queues, AreOrderedByEventsBarriersAndTheHost) {
  fill(first, 0);
  launch(second, fill(first, 2).get());
  EXPECT_THAT(settle(), IsEmpty()) << "by the event of a later command";

  fill(unordered, 0);
  check(clEnqueueBarrierWithWaitList(unordered.get(), 0, nullptr, nullptr));
  launch(unordered);
  EXPECT_THAT(settle(), IsEmpty()) << "by a barrier";

  const Owned<cl_event> polled = fill(first, 0);
  for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
    check(clGetEventInfo(polled.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  launch(second);
  EXPECT_THAT(settle(), IsEmpty()) << "by polling";

  const Owned<cl_event> gate(clCreateUserEvent(session.context(), nullptr));
  launch(second, gate.get());
  fill(first, 0);
  check(clFinish(first.get()));
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_THAT(settle(), IsEmpty()) << "by a user event that is set after a wait";
}

}  // namespace
}  // namespace weft::test
