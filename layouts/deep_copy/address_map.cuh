// The general form of a deep copy: a map between stretches of host and device memory, and a list
// of the pointers in them. It serves where buffers are shared, or a kernel has moved pointers.
#pragma once

#include <algorithm>
#include <vector>

#include "layouts/array/borrow.cuh"
#include "layouts/deep_copy/host_levels.hpp"
#include "layouts/flattened.cuh"

namespace layouts::detail {

/// The numbers of the buffers that are not empty, by their host addresses.
template <class Buffer>
std::vector<std::size_t> by_host_address(const std::vector<Buffer>& buffers) {
  std::vector<std::pair<std::uintptr_t, std::size_t>> keyed;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].bytes > 0) keyed.emplace_back(address_of(buffers[i].host), i);
  }
  if (!std::ranges::is_sorted(keyed)) std::ranges::sort(keyed);
  std::vector<std::size_t> order(keyed.size());
  for (std::size_t i = 0; i < keyed.size(); ++i) order[i] = keyed[i].second;
  return order;
}

/// Byte is std::byte. It is a parameter so that only programs with a deep_copy compile this.
template <class Byte>
class address_map {
 public:
  /// For buffers that are on the device already, each in memory of its own.
  explicit address_map(const std::vector<buffer>& buffers) {
    for (const buffer& each : buffers) {
      if (each.bytes > 0) regions_.push_back(each);
    }
    const auto by_device = [](const region& a, const region& b) {
      return address_of(a.device) < address_of(b.device);
    };
    if (!std::is_sorted(regions_.begin(), regions_.end(), by_device))
      std::sort(regions_.begin(), regions_.end(), by_device);
    note_pointers(buffers);
  }

  /// Uploads the buffers, and joins those that overlap. It gives each its device address.
  address_map(std::vector<buffer>& buffers, const transfer& how) {
    const std::vector<std::size_t> order = by_host_address(buffers);
    std::size_t alignment = 1;
    for (const std::size_t i : order) {
      const buffer& next = buffers[i];
      alignment = greater(alignment, next.alignment);
      if (regions_.empty() ||
          address_of(next.host) >= address_of(regions_.back().host) + regions_.back().bytes) {
        regions_.push_back(next);
        continue;
      }
      region& last = regions_.back();
      last.bytes = greater(last.bytes, address_of(next.host) - address_of(last.host) + next.bytes);
      last.writable = last.writable || next.writable;
    }
    allocate(greater(alignment, packet_bytes));
    place_in(regions_, buffers, order);
    note_pointers(buffers);
    agree_on_shared_pointers();
    move(direction::upload, regions_, how);
    move_pointers(direction::upload, places_, targets_, how);
  }

  std::byte* structs() const { return structs_; }
  /// Until then the host's sizes are those that were uploaded.
  bool has_moved() const { return has_moved_; }

  /// `buffers` are the host's as they are now.
  void upload(std::vector<buffer>& buffers, const transfer& how) {
    std::vector<region> regions = regions_;
    std::vector<std::byte*> on_host(places_.size());
    const std::vector<bool> reached =
        follow_host_pointers(direction::upload, buffers[0].host, regions, on_host);
    std::vector<region> wanted;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (reached[i]) wanted.push_back(regions[i]);
    }
    // Once pointers have moved, any sizes will do that stay inside the buffers.
    std::vector<std::byte*> places;
    std::vector<std::byte*> targets;
    if (has_moved_) {
      std::ranges::sort(wanted, {}, &region::host);
      place_in(wanted, buffers, by_host_address(buffers));
      for (const buffer& each : std::span(buffers).subspan(1)) {
        if (each.bytes == 0) continue;
        places.push_back(buffers[each.parent].device + each.offset);
        targets.push_back(each.device);
      }
    }
    move(direction::upload, wanted, how);
    move_pointers(direction::upload, places_, targets_, how);
    move_pointers(direction::upload, places, targets, how);
    regions_ = std::move(regions);
  }

  void download(std::byte* host_structs, const transfer& how) {
    std::vector<std::byte*> targets(places_.size());
    move_pointers(direction::download, places_, targets, how);

    // Nothing on the host changes until every pointer has its host address.
    std::vector<region> regions = regions_;
    std::vector<std::byte*> on_host(places_.size());
    const std::vector<bool> reached =
        follow_host_pointers(direction::download, host_structs, regions, on_host);
    std::size_t hint = 0;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (targets[i] == targets_[i]) continue;
      if (!regions[find(places_[i], hint)].writable)
        throw error("a kernel changed a pointer in a const buffer");
      on_host[i] = nullptr;
      if (targets[i] == nullptr) continue;
      if (!reached[find(targets[i], hint)])
        throw error(
            "a kernel brought back a pointer to a buffer that the host has lost since, and may "
            "have freed");
      on_host[i] = to_host(regions[hint], targets[i]);
    }

    std::vector<region> wanted;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (reached[i] && regions[i].writable) wanted.push_back(regions[i]);
    }
    move(direction::download, wanted, how);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const std::size_t home = find(places_[i], hint);
      if (reached[home] && regions[home].writable)
        std::memcpy(to_host(regions[home], places_[i]), &on_host[i], sizeof(void*));
    }
    has_moved_ = has_moved_ || targets != targets_;
    targets_ = std::move(targets);
    regions_ = std::move(regions);
  }

 private:
  /// Gives each buffer its address in the region that holds it. Both go by their host addresses.
  static void place_in(const std::vector<region>& regions, std::vector<buffer>& buffers,
                       const std::vector<std::size_t>& order) {
    auto around = regions.begin();
    for (const std::size_t i : order) {
      const auto into = [&] { return address_of(buffers[i].host) - address_of(around->host); };
      while (around != regions.end() && into() >= around->bytes) ++around;
      if (around == regions.end() || buffers[i].bytes > around->bytes - into())
        throw shape_error("the host's sizes reach past the buffers that were uploaded");
      buffers[i].device = around->device + into();
    }
  }

  void note_pointers(const std::vector<buffer>& buffers) {
    structs_ = buffers[0].device;
    for (std::size_t i = 1; i < buffers.size(); ++i) {
      places_.push_back(buffers[buffers[i].parent].device + buffers[i].offset);
      targets_.push_back(buffers[i].device);
    }
  }

  /// Structs that share a table may give one line different widths. It is null only if all give 0.
  void agree_on_shared_pointers() {
    std::vector<std::pair<std::uintptr_t, std::size_t>> nulls;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (targets_[i] == nullptr) nulls.emplace_back(address_of(places_[i]), i);
    }
    std::ranges::sort(nulls);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      auto twin =
          std::ranges::lower_bound(nulls, std::pair(address_of(places_[i]), std::size_t{0}));
      for (; targets_[i] != nullptr && twin != nulls.end() &&
             twin->first == address_of(places_[i]) && targets_[twin->second] == nullptr;
           ++twin)
        targets_[twin->second] = targets_[i];
    }
  }

  /// Each region is as far from a multiple of `alignment` as on the host, and has a gap after it.
  void allocate(std::size_t alignment) {
    const auto set_out = [&](std::byte* base) {
      std::size_t used = 0;
      for (region& each : regions_) {
        used += (address_of(each.host) - used) % alignment;
        if (base != nullptr) each.device = base + used;
        used += each.bytes + 1;
      }
      return used;
    };
    memory_ = allocate_in<device>(set_out(nullptr));
    set_out(memory_.get());
  }

  static std::byte* to_host(const region& within, const std::byte* on_device) {
    return within.host + (on_device - within.device);
  }

  /// The region that a device pointer is in, or at the end of. Pointers mostly come in turn.
  std::size_t find(const std::byte* on_device, std::size_t& hint) const {
    const auto holds = [&](std::size_t i) {
      return i < regions_.size() &&
             address_of(on_device) - address_of(regions_[i].device) <= regions_[i].bytes;
    };
    if (holds(hint + 1)) return ++hint;
    if (holds(hint)) return hint;
    if (holds(hint - 1)) return --hint;
    const auto after = std::partition_point(
        regions_.begin(), regions_.end(),
        [&](const region& each) { return address_of(each.device) <= address_of(on_device); });
    hint = static_cast<std::size_t>(after - regions_.begin()) - 1;
    if (holds(hint)) return hint;
    throw error(
        "a kernel left a pointer that leads outside the copied buffers, so it has no host address");
  }

  /// Reads the host's pointers into `on_host`, and puts each region where they lead, since a
  /// download may go to other structs than were uploaded. Returns which regions the host still
  /// points to.
  std::vector<bool> follow_host_pointers(direction way, std::byte* host_structs,
                                         std::vector<region>& regions,
                                         std::vector<std::byte*>& on_host) const {
    std::vector<bool> reached(regions.size());
    std::vector<std::size_t> queue;
    std::size_t hint = 0;
    const auto reach = [&](const std::byte* on_device, std::byte* pointer) {
      const std::size_t i = find(on_device, hint);
      std::byte* start = pointer - (on_device - regions[i].device);
      // Once pointers have moved, the host's sizes no longer vouch for new buffers.
      const bool is_fixed = reached[i] || (has_moved_ && on_device != structs_);
      const bool is_used = way == direction::upload || regions[i].writable || has_moved_;
      if (start != regions[i].host && is_fixed && is_used)
        throw shape_error("the host's pointers no longer match those that the device was given");
      if (reached[i]) return;
      if (pointer == nullptr && is_used) refuse_null();
      regions[i].host = start;
      queue.push_back(i);
      reached[i] = true;
    };
    // A chain of the pointers in each region.
    std::vector<std::size_t> first(regions.size(), SIZE_MAX);
    std::vector<std::size_t> next(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i)
      next[i] = std::exchange(first[find(places_[i], hint)], i);
    reach(structs_, host_structs);
    while (!queue.empty()) {
      const std::size_t home = queue.back();
      queue.pop_back();
      for (std::size_t i = first[home]; i != SIZE_MAX; i = next[i]) {
        on_host[i] = pointer_at(to_host(regions[home], places_[i]));
        if (targets_[i] != nullptr) reach(targets_[i], on_host[i]);
      }
    }
    return reached;
  }

  static void move_pointers(direction way, const std::vector<std::byte*>& places,
                            std::vector<std::byte*>& targets, const transfer& how) {
    std::vector<region> each(places.size());
    for (std::size_t i = 0; i < each.size(); ++i)
      each[i] = {reinterpret_cast<std::byte*>(&targets[i]), places[i], sizeof(void*), true};
    move(way, each, how);
  }

  /// Through a flattened array, a bounded batch at a time.
  static void move(direction way, const std::vector<region>& regions, const transfer& how) {
    constexpr std::size_t batch_bytes = 128 << 20;
    std::vector<std::span<Byte>> on_host;
    std::vector<Byte*> on_device;
    std::vector<std::uint32_t> lengths;
    std::size_t held = 0;
    const auto flush = [&] {
      const options with{.stream = how.stream, .staging = how.staging};
      const flattened<Byte*> pointers(std::array{std::span(on_device)}, with);
      const flattened<std::uint32_t> sizes(std::array{std::span(lengths)}, with);
      const auto scattered =
          borrow(pointers.view().values, sizes.view().values, lengths.size(), with);
      if (way == direction::download) {
        flattened<Byte>(scattered.view(), with).download(on_host, how);
      } else {
        layouts::copy(flattened<Byte>(on_host, with).view(), scattered.view(),
                      {.stream = how.stream});
      }
      on_host.clear();
      on_device.clear();
      lengths.clear();
      held = 0;
    };
    for (const region& each : regions) {
      for (std::size_t done = 0; done < each.bytes;) {
        const std::size_t bytes = lesser(each.bytes - done, batch_bytes - held);
        on_host.emplace_back(each.host + done, bytes);
        on_device.push_back(each.device + done);
        lengths.push_back(static_cast<std::uint32_t>(bytes));
        done += bytes;
        held += bytes;
        if (held == batch_bytes) flush();
      }
    }
    if (held > 0) flush();
  }

  unique_memory<device> memory_;
  std::byte* structs_ = nullptr;
  std::vector<region> regions_;      // in the device's order
  std::vector<std::byte*> places_;   // of the pointers on the device
  std::vector<std::byte*> targets_;  // what they held when both sides last agreed
  bool has_moved_ = false;
};

}  // namespace layouts::detail
