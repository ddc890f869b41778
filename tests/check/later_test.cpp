// The checks on what OpenCL C 2.0 and the sub-group extensions add.
#include "check/fixture.hpp"

namespace weft::test {
namespace {

class Later : public CheckFixture {
 protected:
  template <class... Args>
  std::vector<std::string> run(const std::string& source, const Range& range, Args&&... args) {
    session.run(compile(source, "-cl-std=CL3.0"), range, args...);
    return expectMarkedFindings(source);
  }
};

// The tests of this name also run on vectorized code.
using InKernelLater = Later;

TEST_F(InKernelLater, AGenericPointerKeepsItsObject) {
  const auto findings = run(R"(
    typedef struct { int* data; } View;
    int at(const View* view, int i) { return view->data[i]; }  // ! out-of-bounds
    int safely(const View* view, int i) { return view->data[i]; }
    kernel void k(global int* out) {
      local int near[8];
      int own[4] = {1, 2, 3, 4}, l = get_local_id(0);
      near[l] = 10 * l;
      View views[3] = {{own}, {near + l}, {out + 8}};
      out[l] = safely(&views[l % 3], 0);
      if (l == 0) at(&views[out[9]], 4);
    })",
                            {{8}, {8}}, ints(16));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("element 4 of `own`")));
}

TEST_F(InKernelLater, AccessesThroughGenericPointersTakePlace) {
  std::vector<cl_int> out = ints(16);
  run(R"(
    typedef struct { int a, b; } Pair;
    void copy(Pair* to, const Pair* from) { *to = *from; }
    kernel void k(global Pair* out) {
      local Pair near[8];
      int l = get_local_id(0);
      Pair own = {l, 1}, other;
      Pair* middle = l & 1 ? (Pair*)&other : (Pair*)&near[l];
      copy(middle, &own);
      if (to_local(middle)) to_local(middle)->b = 2;
      copy(out + l, middle);
    })",
      {{8}, {8}}, out);
  EXPECT_THAT(out, ElementsAre(0, 2, 1, 1, 2, 2, 3, 1, 4, 2, 5, 1, 6, 2, 7, 1));
}

TEST_F(InKernelLater, PointersThatAreCopiedToGlobalMemoryStayAddresses) {
  std::vector<cl_int> out = ints(1);
  run(R"(
    typedef struct Node { global struct Node* next; long value; } Node;
    kernel void k(global Node* nodes, global int* out) {
      Node first = {nodes + 1, 5}, second = {0, 7};
      nodes[0] = first;
      nodes[1] = second;
      *out = nodes[0].next->value;
    })",
      {{1}}, ints(8), out);
  EXPECT_EQ(out[0], 7);
}

TEST_F(Later, ProgramVariablesHaveBoundsAndRaces) {
  run(R"(
    int table[4], last;
    atomic_int count;
    kernel void k(global int* out) {
      int i = get_global_id(0);
      out[i] = table[i];  // ! out-of-bounds
      last = i;  // ! data-race
      atomic_fetch_add(&count, 1);
    })",
      {{5}}, ints(5));
}

TEST_F(Later, TheEndOfOneVariableIsNotTheStartOfTheNext) {
  run(R"(
    int before = 1, after = 4;
    global int *start = &after, *end = &before + 1;
    kernel void k(global int* out) { *out = *start + before + end[-1] + after; })",
      {{1}}, ints(1));
}

TEST_F(Later, AtomicLoadsAndStoresRaceOnlyWithPlainAccesses) {
  run(R"(
    kernel void k(global atomic_int* a, global atomic_int* b, global atomic_int* c, global int* out) {
      int i = get_global_id(0);
      atomic_store_explicit(a, i, memory_order_relaxed);
      out[i] = atomic_load_explicit(a, memory_order_relaxed);
      out[i] += atomic_load_explicit(b, memory_order_relaxed) + *(global int*)b;
      if (i == 1) *(global int*)c = 1;  // ! data-race
      if (i == 0) out[i] = atomic_load_explicit(c, memory_order_relaxed);  // ! data-race
    })",
      {{4}}, ints(1), ints(1), ints(1), ints(4));
}

TEST_F(Later, AScopeMustHoldAllWhoShareAnAtomicObject) {
  const auto findings = run(R"(
    kernel void k(global atomic_int* each, global atomic_int* all) {
      atomic_fetch_add_explicit(each + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
      atomic_fetch_add_explicit(all, 1, memory_order_relaxed, memory_scope_work_group);  // ! data-race
    })",
                            {{32}, {8}}, ints(4), ints(1));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("scope")));
}

// Work-item 0 sends a message to the last one.
std::string message(const std::string& send, const std::string& receive, bool races) {
  const std::string mark = races ? "  // ! data-race\n" : "\n";
  return "kernel void k(global int* data, global atomic_int* flag, global int* out) {\n"
         "  if (get_global_id(0) == 0) { " +
         send + " }" + mark + "  if (get_global_id(0) == get_global_size(0) - 1) { " + receive + " *out = *data; }" +
         mark + "}";
}

TEST_F(Later, AReleaseThatIsAcquiredOrdersWhatCameBefore) {
  const auto store = [](const std::string& how) { return "atomic_store_explicit(flag, 1, memory_order_" + how + ");"; };
  const auto wait = [](const std::string& how) {
    return "while (!atomic_load_explicit(flag, memory_order_" + how + "));";
  };
  const auto fence = [](const std::string& flag, const std::string& how) {
    return "atomic_work_item_fence(CLK_" + flag + "_MEM_FENCE, memory_order_" + how + ");";
  };
  const auto check = [&](const std::string& send, const std::string& receive, size_t group, bool races) {
    run(message(send, receive, races), {{8}, {group}}, ints(1), ints(1), ints(1));
  };
  const std::string write = "*data = 5;";
  check(write + store("release"), wait("acquire"), 4, false);
  check(write + "atomic_store(flag, 1);", "while (!atomic_load(flag));", 4, false);
  check(write + store("relaxed"), wait("acquire"), 4, true);
  check(write + store("release"), wait("relaxed"), 4, true);
  check(store("release") + write, wait("acquire"), 8, true);
  const std::string acquire = wait("relaxed") + fence("GLOBAL", "acquire, memory_scope_device");
  check(write + fence("GLOBAL", "release, memory_scope_device") + store("relaxed"), acquire, 4, false);
  check(write + fence("LOCAL", "release, memory_scope_device") + store("relaxed"), acquire, 4, true);
  check(write + fence("GLOBAL", "release, memory_scope_work_group") + store("relaxed"), acquire, 4, true);
  check(write + fence("GLOBAL", "release, memory_scope_work_group") + store("relaxed"), acquire, 8, false);
}

TEST_F(Later, ALockOfAtomicsAndFencesOrdersWhatItGuards) {
  std::vector<cl_int> total = ints(1);
  run(R"(
    kernel void k(global int* lock, global int* total, global int* outside) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}
      *total += 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(lock, 0);
      *outside += 1;  // ! data-race
    })",
      {{256}, {16}}, ints(1), total, ints(1));
  EXPECT_EQ(total[0], 256);
}

TEST_F(Later, TheLastGroupSeesWhatTheOthersFenced) {
  run(R"(
    kernel void k(global int* count, global int* early, global int* late, global int* out) {
      local int isLast;
      int g = get_global_id(0), l = get_local_id(0);
      early[g] = g;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      barrier(CLK_GLOBAL_MEM_FENCE);
      late[g] = g;  // ! data-race
      if (l == 0) isLast = atomic_inc(count) == get_num_groups(0) - 1;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (!isLast) return;
      out[l] = early[l] + early[l + 8] + early[l + 56];
      if (l == 1) out[l] = late[1] + late[57];  // ! data-race
      if (l == 2) *count = 0;
    })",
      {{64}, {8}}, ints(1), ints(64), ints(64), ints(8));
}

TEST_F(Later, ASubGroupBarrierOrdersItsOwnSubGroup) {
  run(R"(
    __attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int* far, global int* out) {
      local int near[16], beyond[16], after[16];
      int l = get_local_id(0), r = 0;
      for (int round = 0; round < 3; ++round) {
        near[l] = l + round;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        r += near[l ^ 1];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      }
      beyond[l] = l;  // ! data-race
      far[l] = l;  // ! data-race
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      after[l] = l;  // ! data-race
      out[l] = r;
      r += beyond[l ^ 8];  // ! data-race
      r += far[l ^ 1];  // ! data-race
      r += after[l ^ 1];  // ! data-race
    })",
      {{16}, {16}}, ints(16), ints(16));
}

TEST_F(Later, AGroupFunctionMustBeReachedByAll) {
  EXPECT_THAT(run(R"(
    kernel void k(global int* out) {
      int l = get_local_id(0);
      out[l] = work_group_scan_inclusive_add(l) + sub_group_reduce_max(l);
      if (l & 1) out[l] += sub_group_non_uniform_reduce_add(l);
      if (get_sub_group_id() == 1) out[l] += sub_group_any(l);
      if (l != 3) out[l] += sub_group_reduce_add(l);  // ! barrier-divergence
    })",
                  {{40}, {40}}, ints(40)),
              ElementsAre(HasSubstr("work-item (3, 0, 0) of the same sub-group")));
  EXPECT_THAT(run(R"(
    kernel void k(global int* out) {
      if (get_local_id(0) < 32) out[get_local_id(0)] = work_group_reduce_add(1);  // ! barrier-divergence
    })",
                  {{40}, {40}}, ints(40)),
              ElementsAre(HasSubstr("this group function")));
}

TEST_F(Later, AGroupFunctionIsNoFence) {
  run(R"(
    kernel void k(global int* data, global int* out) {
      int l = get_local_id(0);
      data[l] = l;  // ! data-race
      out[l] = work_group_any(l);
      out[l] += data[l ^ 1];  // ! data-race
    })",
      {{8}, {8}}, ints(8), ints(8));
}

TEST_F(Later, UnsetValuesTravelWithBroadcasts) {
  run(R"(
    kernel void k(global float* out) {
      int l = get_local_id(0);
      float x;
      if (l == 0) x = 2;
      out[l] = work_group_broadcast(x, 0) + sub_group_broadcast(x, 0);
      float y = sub_group_shuffle(x, 1);
      if (l == 0) out[l] = y;  // ! uninitialized
    })",
      {{8}, {8}}, ints(8));
}

TEST_F(Later, AShortGroupIsWhole) {
  const auto findings = run(R"(
    kernel void k(global int* out) {
      local int copied[4];
      event_t event = async_work_group_copy(copied, out, 4, 0);
      wait_group_events(1, &event);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[4 + get_global_linear_id()] = work_group_reduce_add(copied[1]);  // ! out-of-bounds
    })",
                            {{7, 5}, {4, 3}}, ints(38));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("[6,4,0]")));
}

}  // namespace
}  // namespace weft::test
