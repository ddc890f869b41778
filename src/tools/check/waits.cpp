#include "tools/check/waits.hpp"

#include "abi/address_spaces.hpp"
#include "core/settings.hpp"
#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

constexpr size_t kMaxWords = 1 << 16;
constexpr uint64_t kLongWaitPolls = 1 << 20;

}  // namespace

void Waits::note(const LaunchState& launch, Actor actor, uint32_t object, uint64_t offset, IncidentLog& log) {
  const std::lock_guard lock(mutex_);
  if (words_.size() == kMaxWords) words_.clear();
  Word& word = words_[{object, offset}];
  const CheckSite::Wait wait = launch.code.tables.sites[actor.site].wait;
  if (wait == CheckSite::ForLock) {
    if (word.waiter && word.waiter->site == actor.site && word.waiter->item != actor.item &&
        launch.itemsInStep(word.waiter->item, actor.item) <= kWarpSize)
      log.add({Problem::LockWithinWarp, actor, object, offset, 0, word.waiter});
    word.waiter = actor;
    return;
  }
  if (launch.code.tables.objects[object].space == kLocalSpace) return;
  (wait == CheckSite::ForValue ? word.waiter : word.writer) = actor;
  word.polls = wait == CheckSite::ForValue ? word.polls + 1 : 0;
  if (!word.waiter || launch.code.tables.sites[word.waiter->site].wait != CheckSite::ForValue) return;
  if (word.writer && launch.placeInRange(word.writer->item).group != launch.placeInRange(word.waiter->item).group)
    log.add({Problem::WaitForGroup, *word.waiter, object, offset, 0, word.writer});
  else if (word.polls == kLongWaitPolls && launch.groups() > settings().threads)
    log.add({Problem::LongWait, actor, object, offset});
}

}  // namespace weft::check
