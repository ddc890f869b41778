// host-memory: arrays that a transfer still owns.
#include <atomic>
#include <thread>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

class HostMemory : public CheckFixture {
 protected:
  static constexpr size_t kBytes = 4096;

  void send(const void* from, cl_event after = nullptr) const {
    check(clEnqueueWriteBuffer(session.queue(), buffer.get(), CL_FALSE, 0, kBytes, from, after ? 1 : 0,
                               after ? &after : nullptr, nullptr));
  }

  void fetch(void* to, cl_bool blocks = CL_FALSE) const {
    check(clEnqueueReadBuffer(session.queue(), buffer.get(), blocks, 0, kBytes, to, 0, nullptr, nullptr));
  }

  std::vector<std::string> settle() const {
    check(clFinish(session.queue()));
    return takeFindings();
  }

  const Owned<cl_mem> buffer = zeros(kBytes);
  std::vector<char> array = std::vector<char>(kBytes);
};

TEST_F(HostMemory, IsChangedWhetherOrNotTheWriteHasRunYet) {
  if (kIsEmulated) GTEST_SKIP() << "qemu has no process_vm_readv";
  const Owned<cl_event> gate(clCreateUserEvent(session.context(), nullptr));
  send(array.data(), gate.get());
  array.back() = 1;
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_THAT(settle(), ElementsAre(HasSubstr("the host changes an array of 4096 bytes that clEnqueueWriteBuffer")));

  const uint64_t before = totalCount();
  send(array.data());
  check(clFlush(session.queue()));
  array.back() = 2;
  settle();
  EXPECT_EQ(totalCount(), before + 1);
}

TEST_F(HostMemory, IsTheHostsAgainOnceACallbackHasSaidSo) {
  send(array.data());
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(session.queue(), 0, nullptr, &marker));
  const Owned<cl_event> owner(marker);
  std::atomic<bool> isDone = false;
  const auto note = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  check(clSetEventCallback(marker, CL_COMPLETE, note, &isDone));
  check(clFlush(session.queue()));
  while (!isDone) std::this_thread::yield();
  array.front() = 1;
  EXPECT_THAT(settle(), IsEmpty());
}

TEST_F(HostMemory, IsTheHostsAgainAfterAWaitForThatCommandOrALaterOne) {
  send(array.data());
  EXPECT_THAT(settle(), IsEmpty());
  array.front() = 1;
  std::vector<char> other(kBytes);
  send(array.data());
  fetch(other.data(), CL_TRUE);
  array.front() = 2;
  EXPECT_THAT(settle(), IsEmpty());
}

TEST_F(HostMemory, MayBeFilledAndSentByCommandsInOrder) {
  array.front() = 5;
  fetch(array.data());
  send(array.data());
  fetch(array.data());
  EXPECT_THAT(settle(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
