#include "tools/check/explain.hpp"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "core/image.hpp"
#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

std::string counted(uint64_t count, std::string_view noun) { return concat(count, ' ', noun, count == 1 ? "" : "s"); }

std::string realText(std::floating_point auto real) {
  std::array<char, 32> text;
  return {text.begin(), std::to_chars(text.begin(), text.end(), real).ptr};
}

std::optional<Place> placeOfCreation(const Memory& memory) {
  const std::shared_ptr<HostCall> call = (memory.parent() ? *memory.parent() : memory).attached<HostCall>();
  return call ? call->place() : std::nullopt;
}

std::string coordinateText(uint32_t bits, bool isReal) {
  return isReal ? realText(std::bit_cast<float>(bits)) : concat(static_cast<int32_t>(bits));
}

const char* fenceName(uint32_t fences) {
  if (fences & kGlobalFence) return "CLK_GLOBAL_MEM_FENCE";
  return fences & kLocalFence ? "CLK_LOCAL_MEM_FENCE" : "CLK_IMAGE_MEM_FENCE";
}

std::string keyOf(const Place& place) {
  return concat(place.file, ':', place.line, ':', place.column, ':', std::hash<std::string>()(place.source));
}

class Explainer {
 public:
  Explainer(const Incident& incident, const LaunchState& launch)
      : incident_(incident), launch_(launch), tables_(launch.code.tables), site_(tables_.sites[incident.actor.site]) {}

  Finding run() {
    finding_.kernel = launch_.code.kernel.name;
    finding_.argument = tables_.objects[incident_.object].name;
    finding_.workItem = launch_.items.globalId(incident_.actor.item);
    finding_.places = placesOf(launch_.code.program, tables_.frames, site_.frame);
    describe();

    // A race is one finding, whichever of its accesses comes second.
    std::array keys{keyOf(finding_.places.front()), finding_.other ? keyOf(finding_.other->place) : ""};
    std::ranges::sort(keys);
    finding_.site = concat(finding_.kernel, ' ', keys[0], ' ', keys[1]);
    return std::move(finding_);
  }

 private:
  template <class... Parts>
  void say(Fault kind, const Parts&... message) {
    finding_.kind = kind;
    finding_.message = concat(message...);
  }

  void describe() {
    switch (incident_.problem) {
      case Problem::OutsideObject: return describeOutsideObject();
      case Problem::OutsideArray:
        return describeOutOfBounds(incident_.object == kUnknownObject
                                       ? "the array or SVM allocation that a stored pointer leads into"
                                       : concat("an array within ", name()),
                                   incident_.second, site_.bytes);
      case Problem::OutsideVector:
        return say(Fault::OutOfBounds, verb(site_), " component ", offset(), " of a vector that has ",
                   incident_.second);
      case Problem::Misaligned:
        if (incident_.first % incident_.second == 0)
          finding_.notes.push_back(
              {concat(name(), " lies in the host's memory, at an address that is not so aligned")});
        return say(Fault::Misaligned, site_.reads || site_.writes ? verb(site_) : "accesses", " at byte ", offset(),
                   " of ", name(), ", and the type must be aligned to ", incident_.second, " bytes");
      case Problem::UnsetBranch: return describeUnset("decides a branch");
      case Problem::UnsetAddress:
        return describeUnset(concat("decides an address", incident_.object != kUnknownObject ? " in " + name() : ""));
      case Problem::UnsetCoordinate: return describeUnset(concat("is a coordinate in ", name()));
      case Problem::UnsetStore: return describeUnset(concat("is stored to ", name()));
      case Problem::DivisionByZero: return say(Fault::IntegerDivision, "divides by zero", component());
      case Problem::DivisionOverflow:
        return say(Fault::IntegerDivision, "divides ", INT64_MIN >> (64 - incident_.second), " by -1", component(),
                   ", and the quotient does not fit the type");
      case Problem::SignedOverflow:
        return say(Fault::Overflow, "the ", site_.operation, " does not fit ",
                   incident_.second == 32 ? "an int" : "a long", component());
      case Problem::OperandPast24Bits:
        return say(Fault::Overflow, "an operand of ", site_.operation, " does not fit 24 bits", component());
      case Problem::ConversionOutOfRange:
        return say(Fault::Overflow, "converts a NaN or a number outside the range of ", site_.operation, component());
      case Problem::NeedsStep:
        noteOther(concat(otherItem(), ' ', verb(otherSite()), " it here"));
        return say(Fault::Warp, verb(site_), ' ', part(), ", which ", otherItem(), ' ', verb(otherSite()),
                   "; that is right only if ", incident_.second, " work-items run in step");
      case Problem::LockWithinWarp:
        finding_.notes.push_back(
            {"if the warp runs in step, the one that has the lock waits here for those that want it"});
        return say(Fault::Progress, "spins for the lock in ", part(), ", and so does ", otherItem(),
                   " of the same warp");
      case Problem::WaitForGroup:
        noteOther(concat(otherItem(), " writes it here"));
        return say(Fault::Progress, "waits for ", part(),
                   ", which another group writes; that group may not start until this one has ended");
      case Problem::LongWait:
        return say(Fault::Progress, "has waited long for ", part(),
                   "; the group that would write it may not start until this one has ended");
      case Problem::OutsideImage: return describeOutsideImage();
      case Problem::ImageType: return describeImageType();
      case Problem::LinearIntegerRead: return describeSampler("CLK_FILTER_LINEAR, and integers cannot be filtered");
      case Problem::LinearIntegerCoordinates:
        return describeSampler("CLK_FILTER_LINEAR, which needs float coordinates");
      case Problem::UnnormalizedRepeat:
        return describeSampler("a repeating address mode, which needs CLK_NORMALIZED_COORDS_TRUE");
      case Problem::NormalizedIntegerCoordinates:
        return describeSampler("CLK_NORMALIZED_COORDS_TRUE, which needs float coordinates");
      case Problem::ForbiddenAccess:
        return say(Fault::AccessMode, incident_.second ? "writes " : "reads ", part(), ", which was created with ",
                   incident_.second ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
      case Problem::MappedAccess:
        return say(Fault::MappedAccess, verb(site_), ' ', part(), " while the host has it mapped",
                   incident_.second ? "" : " for writing");
      case Problem::CopyInFlight:
        noteOther("the copy starts here");
        return say(Fault::AsyncCopy, verb(site_), ' ', part(), " before waiting for the copy that ", verb(otherSite()),
                   " it");
      case Problem::Race: return describeRace();
      case Problem::UnfencedRace: return describeMissingFence();
      case Problem::Nan: return describeNan();
      case Problem::WaitArguments:
        return say(Fault::AsyncCopy, "waits for other events than ", otherItem(),
                   "; the whole group must pass the same");
      case Problem::MissedBarrier: return describeDivergence("returns without reaching");
      case Problem::OtherBarrier:
        noteOther(concat(otherItem(), " waits here"));
        return describeDivergence("waits elsewhere instead of at");
      case Problem::OtherIteration: return describeDivergence("is in another turn of a loop when it reaches");
      case Problem::MissedInSubGroup:
        return say(Fault::BarrierDivergence, otherItem(), " of the same sub-group does not reach", meeting(),
                   " with it");
      case Problem::CopyArguments:
        if (incident_.other->site != incident_.actor.site) noteOther(concat(otherItem(), " makes its copy here"));
        return say(Fault::AsyncCopy, "makes another copy than ", otherItem(),
                   "; the whole group must make the same call with the same arguments");
      case Problem::MissedCopy:
        return say(Fault::AsyncCopy, "only ", incident_.first, " of the group's ",
                   launch_.items.groupSize(incident_.actor.item), " work-items make this copy");
      case Problem::UnawaitedCopy: return say(Fault::AsyncCopy, "the kernel ends without waiting for this copy");
    }
  }

  void describeOutsideObject() {
    const bool isUnknown =
        incident_.object == kUnknownObject || launch_.objects[incident_.object].bytes == kAddressSpaceBytes;
    if (isUnknown && incident_.first + kNullPageBytes >= kNullPageBytes)
      return say(Fault::OutOfBounds, verb(site_), " through a pointer to no object");
    if (isUnknown) return say(Fault::OutOfBounds, verb(site_), " through a null pointer");
    const uint64_t bytes = launch_.objects[incident_.object].bytes;
    if (incident_.first < bytes && incident_.second <= bytes - incident_.first) {
      noteDeclaration(incident_.object, " is declared here");
      return say(Fault::OutOfBounds, verb(site_), ' ', part(), " after the function that declares it has returned");
    }
    if (bytes == 0) return say(Fault::OutOfBounds, verb(site_), " through ", name(), ", which is a null pointer");
    describeOutOfBounds(name(), bytes, incident_.second);
  }

  void describeOutOfBounds(const std::string& what, uint64_t room, uint64_t accessed) {
    if (isWholeElement() && room % site_.bytes == 0)
      say(Fault::OutOfBounds, verb(site_), " element ", element(), " of ", what, ", which has ", room / site_.bytes);
    else
      say(Fault::OutOfBounds, verb(site_), ' ', accessed != 0 ? counted(accessed, "byte") : "bytes", " at offset ",
          offset(), " of ", what, ", which has ", counted(room, "byte"));
    noteDeclaration(incident_.object, " is declared here");
  }

  void describeUnset(const std::string& effect) {
    say(Fault::Uninitialized, "a value that nothing has set ", effect);
    const auto isKnown = [&](UnsetOrigin origin) {
      return origin.site() < tables_.sites.size() && origin.object() < tables_.objects.size();
    };
    const UnsetOrigin last{incident_.first};
    const UnsetOrigin origin{incident_.second};
    if (!isKnown(last)) return;
    const bool wasCarried = ((last.bits ^ origin.bits) & ~UnsetOrigin::kComputed) != 0;
    if (wasCarried) noteRead("it is read here from ", last);
    if (!isKnown(origin)) return;
    const CheckSite& read = tables_.sites[origin.site()];
    if (!read.reads) {
      if (!noteDeclaration(origin.object(), " is declared here without a value"))
        finding_.notes.push_back({"it comes from a variable that was given none, or a function that returned none"});
      return;
    }
    noteRead(wasCarried ? "before that, it is read here from " : "it is read here from ", origin);
    const bool isLocal = tables_.objects[origin.object()].space == kLocalSpace;
    if (const Storage* storage = launch_.objects[origin.object()].storage)
      finding_.notes.push_back({concat(name(origin.object()), " is in ", storage->name(), "; ", storage->whyUnset()),
                                placeOfCreation(*launch_.objects[origin.object()].memory)});
    else if (!noteDeclaration(origin.object(),
                              isLocal ? " is declared here, and starts unset in each group" : " is declared here") &&
             isLocal)
      finding_.notes.push_back({"local memory starts unset in each group"});
  }

  void noteRead(std::string_view start, UnsetOrigin origin) {
    const CheckSite& read = tables_.sites[origin.site()];
    const bool hasOffset = origin.offset() != UnsetOrigin::kNoOffset;
    finding_.notes.push_back(
        {concat(start,
                hasOffset ? part(read, origin.object(), static_cast<int64_t>(origin.offset())) : name(origin.object())),
         placeOf(read.frame)});
  }

  void describeNan() {
    const bool isDouble = site_.bytes > sizeof(float);
    const double* next = incident_.operands->data() + 1;
    std::vector<std::string> operands;
    for (const uint8_t size : site_.operandSizes) {
      std::vector<std::string> components;
      for (; components.size() < size; ++next)
        components.push_back(isDouble ? realText(*next) : realText(static_cast<float>(*next)));
      operands.push_back(size == 1 ? components.front() : concat('(', llvm::join(components, ", "), ')'));
    }
    const std::string& operation = site_.operation;
    const std::string expression = operation == "*+"       ? concat(operands[0], " * ", operands[1], " + ", operands[2])
                                   : operation.size() == 1 ? concat(operands[0], ' ', operation, ' ', operands[1])
                                   : operation.ends_with(' ') ? operation + operands[0]
                                                              : concat(operation, '(', llvm::join(operands, ", "), ')');
    const double result = incident_.operands->front();
    say(Fault::Nan, expression, " gives ",
        std::isnan(result) ? "NaN"
        : result < 0       ? "minus infinity"
                           : "infinity",
        ", which reaches ", name());
    finding_.notes.push_back({"what comes of it is stored here", placeOf(tables_.sites[incident_.first].frame)});
  }

  void describeMissingFence() {
    const char* flag = fenceName(launch_.objects[incident_.object].fences);
    say(Fault::MissingFence, verb(site_), ' ', part(), ", which ", otherItem(), ' ', verb(otherSite()),
        "; the barrier between them lacks only ", flag);
    noteOther(concat(otherItem(), ' ', verb(otherSite()), " it here"));
    finding_.notes.push_back({concat("add ", flag, " to this barrier, or leave out the kind missing-fence"),
                              placeOf(tables_.sites[incident_.second].frame)});
  }

  void describeOutsideImage() {
    const ImageLayout& layout = image().layout();
    const uint32_t level = incident_.second >> 32;
    if (level >= layout.levelCount)
      return say(Fault::ImageBounds, "writes mip level ", static_cast<int32_t>(level), " of ", name(), ", which has ",
                 layout.levelCount);
    const std::array<uint64_t, 3> bits{incident_.first, incident_.first >> 32, incident_.second};
    std::string at;
    std::string size;
    for (unsigned axis = 0; axis < layout.kind.axes(); ++axis) {
      at += concat(axis == 0 ? "" : ", ", coordinateText(bits[axis], site_.realCoordinates));
      size += concat(axis == 0 ? "" : " x ", layout.level(level).size[axis]);
    }
    say(Fault::ImageBounds, verb(site_), " outside ", name(), ", which is ", size, ", at (", at, ')');
    if (site_.imageForm == 'w')
      finding_.notes.push_back({"a block's x counts bytes, and its edges are defined only for texels of 4 bytes"});
    else if (site_.reads)
      finding_.notes.push_back({"only a sampler that clamps or repeats defines what lies beyond the edge"});
  }

  void describeImageType() {
    if (site_.imageForm == 'w')
      return say(Fault::ImageType, "a block read or write takes texels of at most 4 bytes, and those of ", name(),
                 " have ", image().format().texelBytes());
    const ChannelType& type = image().format().type;
    const char suited = type.encoding == kSint ? 'i' : type.encoding == kUint ? 'u' : 'f';
    say(Fault::ImageType, imageFunction(site_.imageForm), " does not suit ", name(), ", whose channel type is ",
        type.name, "; use ", imageFunction(suited));
  }

  void describeSampler(std::string_view reason) {
    say(Fault::Sampler, imageFunction(site_.imageForm), " samples ", name(),
        site_.realCoordinates ? "" : " at integer coordinates", " with ", reason);
  }

  void describeRace() {
    if (site_.kind == CheckSite::Image && incident_.other->item == incident_.actor.item) {
      noteOther("it writes the texel here");
      return say(Fault::DataRace, "reads ", part(),
                 ", which it has written itself; no fence or barrier with CLK_IMAGE_MEM_FENCE orders the two");
    }
    const std::string rival = otherSite().kind == CheckSite::AsyncCopy ? "an asynchronous copy" : otherItem();
    std::string reason = "nothing orders the two";
    if (launch_.code.kernel.sharesWithinGroup)
      reason = launch_.items.shareGroup(incident_.actor.item, incident_.other->item)
                   ? concat("no barrier with ", fenceName(launch_.objects[incident_.object].fences), " orders the two")
                   : "they are in different groups, which no barrier orders";
    if (site_.kind == CheckSite::Atomic && otherSite().kind == CheckSite::Atomic)
      reason = "they are in different groups, and the scope of an atomic function leaves out other groups";
    else if (launch_.releases)
      reason += ", and no release and acquire whose scopes hold both come between them";
    say(Fault::DataRace, verb(site_), ' ', part(), ", which ", rival, ' ', verb(otherSite()), "; ", reason);
    noteOther(concat(rival, ' ', verb(otherSite()), " it here"));
  }

  void describeDivergence(std::string_view how) {
    const bool isWait = site_.kind == CheckSite::AsyncWait;
    say(isWait ? Fault::AsyncCopy : Fault::BarrierDivergence, otherItem(), " of the same group ", how, meeting());
  }

  const char* meeting() const {
    return site_.kind == CheckSite::AsyncWait ? " this wait"
           : site_.kind == CheckSite::Barrier ? " this barrier"
                                              : " this group function";
  }

  void noteOther(std::string message) {
    finding_.other = {placeOf(otherSite().frame), launch_.items.globalId(incident_.other->item)};
    finding_.notes.push_back({std::move(message), finding_.other->place});
  }

  bool noteDeclaration(uint32_t object, std::string_view predicate) {
    const CheckObject& variable = tables_.objects[object];
    if (variable.declared == 0 || variable.name.empty()) return false;
    Place place = placeOf(variable.declared);
    if (place.column == 0) place.column = place.source.find(variable.name) + 1;
    finding_.notes.push_back({concat(name(object), predicate), std::move(place)});
    return true;
  }

  Place placeOf(uint32_t frame) const { return weft::placeOf(launch_.code.program, tables_.frames[frame]); }

  static const char* verb(const CheckSite& site) {
    if (site.kind == CheckSite::Atomic) return site.writes ? "atomically updates" : "atomically reads";
    return site.writes ? "writes" : "reads";
  }

  std::string name(uint32_t object) const {
    const std::string& given = tables_.objects[object].name;
    return given.empty() ? "an unnamed object" : concat('`', given, '`');
  }

  std::string part(const CheckSite& site, uint32_t object, int64_t at) const {
    const auto bytes = static_cast<int64_t>(site.bytes);
    if (site.kind == CheckSite::Image) return concat("a texel of ", name(object));
    if (at == 0 && site.bytes == launch_.objects[object].bytes) return name(object);
    return site.isElement && at % bytes == 0 ? concat("element ", at / bytes, " of ", name(object))
                                             : concat("byte ", at, " of ", name(object));
  }

  std::string imageFunction(char form) const {
    return concat(site_.writes ? "write_image" : "read_image", form, form == 'u' ? "i" : "");
  }

  std::string name() const { return name(incident_.object); }
  std::string part() const { return part(site_, incident_.object, offset()); }
  int64_t offset() const { return static_cast<int64_t>(incident_.first); }
  int64_t element() const { return offset() / static_cast<int64_t>(site_.bytes); }
  bool isWholeElement() const { return site_.isElement && offset() % static_cast<int64_t>(site_.bytes) == 0; }
  std::string component() const { return offset() < 0 ? "" : concat(" in component ", offset()); }
  const Image& image() const { return static_cast<const Image&>(*launch_.objects[incident_.object].memory); }
  const CheckSite& otherSite() const { return tables_.sites[incident_.other->site]; }
  std::string otherItem() const { return concat("work-item ", launch_.items.globalId(incident_.other->item)); }

  const Incident& incident_;
  const LaunchState& launch_;
  const CheckTables& tables_;
  const CheckSite& site_;
  Finding finding_{};
};

}  // namespace

Finding explain(const Incident& incident, const LaunchState& launch) { return Explainer(incident, launch).run(); }

}  // namespace weft::check
