#include "cli/kind_help.hpp"

#include <algorithm>

namespace weft::cli {
namespace {

constexpr KindHelp kHelp[] = {
    {"out-of-bounds", "An access leaves the object that its pointer came from",
     "Compare the index with the object's size, also in the work-items that only pad the range and at the edges of a "
     "stencil."},
    {"misaligned", "An address is not aligned for the type that is accessed",
     "Use vloadn and vstoren, which need only the element's alignment, or align the data."},
    {"access-mode", "A kernel uses a memory object in a way that its flags forbid",
     "Create the object with CL_MEM_READ_WRITE, or stop that use."},
    {"mapped-access", "A kernel uses memory that the host has mapped", "Unmap the region before the launch."},
    {"uninitialized", "A value that nothing has set is used",
     "Follow the notes to where the value began, and set it there. New buffers and local memory start undefined."},
    {"data-race", "Two work-items touch one byte, one writes, and nothing orders them",
     "Within a group, put a barrier with that memory's fence flag between them. Across groups, use atomics, another "
     "buffer or a second launch."},
    {"barrier-divergence", "Only some work-items of a group reach a barrier",
     "Make the conditions and loop counts around it the same for the whole group, and return only after it."},
    {"async-copy", "An asynchronous copy is misused",
     "Let the whole group make the same copy and the same wait, and use its memory only after that."},
    {"image-bounds", "An image is accessed outside its edges",
     "Test the coordinates before a write, and read with a sampler that clamps."},
    {"image-type", "An image function does not suit the image's channel type",
     "Use the f, i or ui form that the message names."},
    {"sampler", "A sampler's modes do not suit the read",
     "Use nearest filtering and plain coordinates for integers, and normalized coordinates with repeating modes."},
    {"integer-division", "A quotient that is used has a divisor of zero, or does not fit",
     "Test the divisor first, or choose another value where it is zero."},
    {"queue-race", "Two commands touch the same memory, one writes, and nothing orders them",
     "Pass the first command's event in the second's wait list, or wait for it on the host."},
    {"api", "An OpenCL call fails", "The message has the reason. Check each call's status."},
    {"host-memory", "A host array is touched while a transfer that does not block owns it",
     "Wait for the transfer's event, or make it block, before changing, using or freeing the array."},
    {"nan", "An operation makes a NaN or an infinity of finite operands, and that reaches a buffer or an image",
     "Guard or clamp the operands that the message shows."},
    {"unwritten", "The host reads back bytes that nothing has written",
     "Round the global size up and not down, or read only what was written."},
    {"leak", "An object is never released", "Release it once it is no longer needed. Each retain needs a release too."},
    {"warp", "An access is right only if some work-items run in step",
     "Put a barrier between the two accesses, or use sub-group functions. Warps have other sizes on other GPUs."},
    {"progress", "A wait may never end on a GPU",
     "Let one work-item of a group take a lock, or release it within the loop that takes it. Number groups with an "
     "atomic counter if they wait for one another, or use two launches."},
    {"overflow", "A value that is used has overflowed, which GPUs answer in different ways",
     "Use an unsigned or a wider type, a saturating conversion, or a plain product."},
    {"", "A fault in an OpenCL program", "The message says what went wrong."},
};

}  // namespace

const KindHelp& helpFor(std::string_view kind) {
  return *std::ranges::find(std::begin(kHelp), std::end(kHelp) - 1, kind, &KindHelp::kind);
}

}  // namespace weft::cli
