// The part of Actor that makes memory objects and moves their data.
#include <algorithm>

#include "sequences/actor.hpp"

namespace weft::test {
namespace {

constexpr cl_image_format kFormat{CL_R, CL_UNSIGNED_INT32};
constexpr size_t kNoOffset[3] = {};

std::shared_ptr<Words> wordsFrom(cl_uint first, size_t count) {
  auto words = std::make_shared<Words>(count);
  for (cl_uint& word : *words) word = first++;
  return words;
}

void scramble(cl_uint* words, size_t count) {
  for (size_t i = 0; i < count; ++i) words[i] = ~words[i] * 5;
}

}  // namespace

void Actor::withCell(void (Actor::*action)(Cell&)) {
  Cell& cell = anyOf(stage_.cells);
  if (const std::unique_lock lock(cell.mutex, std::try_to_lock); lock) (this->*action)(cell);
}

Actor::Window Actor::windowOn(Cell& cell, size_t rows, Window::Form form) {
  const size_t first = below(kSide - rows + 1);
  Window window{&cell,         cell.memory,      cell.isImage,
                {0, first, 0}, {kSide, rows, 1}, {cell.model, cell.model->data() + first * kSide}};
  if (cell.isImage) return window;
  if (oneIn(3)) {
    const cl_buffer_region region{window.offset(), window.bytes()};
    window.memory = create(clCreateSubBuffer, cell.memory.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    window.origin = {};
    ledger_.callOnDestruction(window.memory.get(), [](cl_int) {});
  }
  if (form == Window::Form::Image || (form == Window::Form::Any && oneIn(5))) {
    cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, kSide, window.origin[1] + rows};
    description.buffer = window.memory.get();
    window.memory = create(clCreateImage, stage_.context.get(), 0, &kFormat, &description, nullptr);
    window.isImage = true;
  }
  return window;
}

// The destructor callback frees the host's memory, so a sanitizer sees any later use, and releases another object.
void Actor::fillCell(Cell& cell) {
  const std::shared_ptr<Words> host = wordsFrom(random_(), kSide * kSide);
  const cl_mem_flags flags = oneIn(2) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, kSide, kSide};
  cl_context context = stage_.context.get();
  cell.last = {};
  cell.model = std::make_shared<Words>(*host);
  cell.isImage = oneIn(4);
  cell.memory = cell.isImage ? create(clCreateImage, context, flags, &kFormat, &description, host->data())
                             : create(clCreateBuffer, context, flags, kSide * kRowBytes, host->data());
  const Held<cl_mem> companion = create(clCreateBuffer, context, 0, 1, nullptr);
  ledger_.callOnDestruction(companion.get(), [](cl_int) {});
  ledger_.callOnDestruction(cell.memory.get(), [host, companion](cl_int) {});
}

void Actor::replaceCell(Cell& cell) {
  readWindow(windowOn(cell, kSide));
  fillCell(cell);
}

void Actor::read(Cell& cell) { readWindow(windowOn(cell, 1 + below(kSide))); }

void Actor::readWindow(const Window& from) {
  const auto seen = std::make_shared<Words>(from.words());
  const size_t rectangle[] = {kRowBytes, from.region[1], 1};
  const auto enqueue = [&](const Call& call) {
    if (from.isImage)
      return clEnqueueReadImage(call.queue, from.memory.get(), call.blocking, from.origin.data(), from.region.data(), 0,
                                0, seen->data(), call.waitCount, call.waitList, call.event);
    if (oneIn(3))
      return clEnqueueReadBufferRect(call.queue, from.memory.get(), call.blocking, from.origin.data(), kNoOffset,
                                     rectangle, 0, 0, 0, 0, seen->data(), call.waitCount, call.waitList, call.event);
    return clEnqueueReadBuffer(call.queue, from.memory.get(), call.blocking, from.offset(), from.bytes(), seen->data(),
                               call.waitCount, call.waitList, call.event);
  };
  const auto replay = [seen, model = from.model] { return std::equal(seen->begin(), seen->end(), model.get()); };
  submit({"a read", {from.cell}, enqueue, replay, mayWait_ && oneIn(6)});
}

void Actor::write(Cell& cell) {
  const Window to = windowOn(cell, 1 + below(kSide));
  const std::shared_ptr<Words> data = wordsFrom(random_(), to.words());
  const size_t rectangle[] = {kRowBytes, to.region[1], 1};
  const auto enqueue = [&](const Call& call) {
    if (to.isImage)
      return clEnqueueWriteImage(call.queue, to.memory.get(), call.blocking, to.origin.data(), to.region.data(), 0, 0,
                                 data->data(), call.waitCount, call.waitList, call.event);
    if (oneIn(3))
      return clEnqueueWriteBufferRect(call.queue, to.memory.get(), call.blocking, to.origin.data(), kNoOffset,
                                      rectangle, 0, 0, 0, 0, data->data(), call.waitCount, call.waitList, call.event);
    return clEnqueueWriteBuffer(call.queue, to.memory.get(), call.blocking, to.offset(), to.bytes(), data->data(),
                                call.waitCount, call.waitList, call.event);
  };
  const auto replay = [data, model = to.model] {
    std::ranges::copy(*data, model.get());
    return true;
  };
  submit({"a write", {&cell}, enqueue, replay, mayWait_ && oneIn(6)});
}

void Actor::fill(Cell& cell) {
  const Window to = windowOn(cell, 1 + below(kSide / 2));
  const cl_uint word = random_();
  const auto enqueue = [&](const Call& call) {
    const cl_uint color[4] = {word};
    if (to.isImage)
      return clEnqueueFillImage(call.queue, to.memory.get(), color, to.origin.data(), to.region.data(), call.waitCount,
                                call.waitList, call.event);
    return clEnqueueFillBuffer(call.queue, to.memory.get(), color, sizeof word, to.offset(), to.bytes(), call.waitCount,
                               call.waitList, call.event);
  };
  const auto replay = [word, model = to.model, count = to.words()] {
    std::fill_n(model.get(), count, word);
    return true;
  };
  submit({"a fill", {&cell}, enqueue, replay});
}

void Actor::copy(Cell& cell) {
  Cell& other = anyOf(stage_.cells);
  if (&other == &cell) return;
  const std::unique_lock lock(other.mutex, std::try_to_lock);
  if (!lock) return;
  const Window to = windowOn(cell, 1 + below(kSide));
  const Window from = windowOn(other, to.region[1]);
  const size_t rectangle[] = {kRowBytes, to.region[1], 1};
  const auto enqueue = [&](const Call& call) {
    cl_mem source = from.memory.get();
    cl_mem target = to.memory.get();
    if (from.isImage && to.isImage)
      return clEnqueueCopyImage(call.queue, source, target, from.origin.data(), to.origin.data(), to.region.data(),
                                call.waitCount, call.waitList, call.event);
    if (from.isImage)
      return clEnqueueCopyImageToBuffer(call.queue, source, target, from.origin.data(), to.region.data(), to.offset(),
                                        call.waitCount, call.waitList, call.event);
    if (to.isImage)
      return clEnqueueCopyBufferToImage(call.queue, source, target, from.offset(), to.origin.data(), to.region.data(),
                                        call.waitCount, call.waitList, call.event);
    if (oneIn(3))
      return clEnqueueCopyBufferRect(call.queue, source, target, from.origin.data(), to.origin.data(), rectangle, 0, 0,
                                     0, 0, call.waitCount, call.waitList, call.event);
    return clEnqueueCopyBuffer(call.queue, source, target, from.offset(), to.offset(), to.bytes(), call.waitCount,
                               call.waitList, call.event);
  };
  const auto replay = [source = from.model, target = to.model, count = to.words()] {
    std::copy_n(source.get(), count, target.get());
    return true;
  };
  submit({"a copy", {&cell, &other}, enqueue, replay});
}

// Only after a blocking map does the host touch the memory.
void Actor::map(Cell& cell) {
  const Window window = windowOn(cell, 1 + below(kSide));
  const auto seen = std::make_shared<Words>();
  void* pointer = nullptr;
  const auto enqueue = [&](const Call& call) {
    constexpr cl_map_flags kFlags = CL_MAP_READ | CL_MAP_WRITE;
    cl_int status = CL_INVALID_VALUE;
    size_t pitch = kRowBytes;
    pointer = window.isImage
                  ? clEnqueueMapImage(call.queue, window.memory.get(), call.blocking, kFlags, window.origin.data(),
                                      window.region.data(), &pitch, nullptr, call.waitCount, call.waitList, call.event,
                                      &status)
                  : clEnqueueMapBuffer(call.queue, window.memory.get(), call.blocking, kFlags, window.offset(),
                                       window.bytes(), call.waitCount, call.waitList, call.event, &status);
    require(pitch == kRowBytes, "rows have no padding");
    if (pointer && call.blocking) {
      auto* words = static_cast<cl_uint*>(pointer);
      seen->assign(words, words + window.words());
      scramble(words, window.words());
    }
    return status;
  };
  const auto replay = [seen, model = window.model] {
    const bool matches = std::equal(seen->begin(), seen->end(), model.get());
    scramble(model.get(), seen->size());
    return matches;
  };
  submit({"a map", {&cell}, enqueue, replay, mayWait_ && oneIn(2)});
  if (pointer)
    submit({"an unmap", {&cell}, [&](const Call& call) {
              return clEnqueueUnmapMemObject(call.queue, window.memory.get(), pointer, call.waitCount, call.waitList,
                                             call.event);
            }});
  require(info<cl_uint>(clGetMemObjectInfo, window.memory.get(), CL_MEM_MAP_COUNT) == 0, "no mapping is left");
}

void Actor::migrate(Cell& cell) {
  cl_mem memory = cell.memory.get();
  submit({"a migration", {&cell}, [&](const Call& call) {
            return clEnqueueMigrateMemObjects(call.queue, 1, &memory, 0, call.waitCount, call.waitList, call.event);
          }});
}

void Actor::runNative(Cell& cell) {
  if (cell.isImage) return;
  const Window window = windowOn(cell, 1 + below(kSide), Window::Form::Buffer);
  struct Arguments {
    void* memory;
    size_t first;
    size_t count;
  };
  const auto enqueue = [&](const Call& call) {
    const auto run = [](void* block) {
      const auto& given = *static_cast<Arguments*>(block);
      scramble(static_cast<cl_uint*>(given.memory) + given.first, given.count);
    };
    cl_mem memory = window.memory.get();
    Arguments arguments{memory, window.origin[1] * kSide, window.words()};
    const void* place = &arguments.memory;
    return clEnqueueNativeKernel(call.queue, run, &arguments, sizeof arguments, 1, &memory, &place, call.waitCount,
                                 call.waitList, call.event);
  };
  const auto replay = [model = window.model, count = window.words()] {
    scramble(model.get(), count);
    return true;
  };
  submit({"a native kernel", {&cell}, enqueue, replay});
}

}  // namespace weft::test
