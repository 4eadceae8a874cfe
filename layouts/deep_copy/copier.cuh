// What a deep_copy owns and does, apart from its types.
//
// While no buffers overlap and no pointer moves, each level goes through the transfer pipeline as
// one array. Otherwise an address_map follows every pointer on the host.
#pragma once

#include <optional>

#include "layouts/deep_copy/address_map.cuh"
#include "layouts/deep_copy/overlap.cuh"

namespace layouts::detail {

/// Byte is std::byte. It is a parameter so that only programs with a deep_copy compile the kernels.
template <class Byte>
class copier {
 public:
  using bytes = std::span<const Byte>;

  copier(std::vector<level> levels, bytes structs, const transfer& how)
      : levels_(std::move(levels)),
        bytes_(structs.size()),
        staging_(staging::or_default(how.staging)) {
    if (!accept(structs, "a deep_copy", how) || upload_first(structs, how)) return;
    arrays_.clear();
    on_device_.clear();
    mapped_ = list_buffers(on_host(structs));
    map_.emplace(mapped_, how);
  }

  std::size_t size() const { return bytes_ / levels_[0].element_bytes; }
  std::byte* data() const {
    if (!arrays_.empty()) return arrays_[0]->placed().memory.base();
    return map_ ? map_->structs() : nullptr;
  }

  void upload(bytes structs, const transfer& how) {
    const device::guard own(device_);
    if (!accept(structs, "an upload", how)) return;
    if (map_) {
      std::vector<buffer> buffers = list_buffers(on_host(structs));
      if (!map_->has_moved()) require_mapped_sizes(buffers);
      return map_->upload(buffers, how);
    }
    require_sizes(structs, /*all=*/true, how);
    for (std::size_t number = 0; number < levels_.size(); ++number)
      send(structs, number, true, how);
    point_at_levels(how.stream);
  }

  void download(std::span<Byte> structs, const transfer& how) {
    const device::guard own(device_);
    if (!accept(structs, "a download", how)) return;
    if (!map_ && !any_moved(how.stream)) return download_levels(structs, how);
    if (!map_) {
      require_sizes(structs, /*all=*/true, how);
      mapped_ = list_buffers(on_host(structs));
      find_on_device(mapped_);
      map_.emplace(mapped_);
    } else if (!map_->has_moved()) {
      require_mapped_sizes(list_buffers(on_host(structs)));
    }
    map_->download(structs.data(), how);
  }

  /// The buffers of the level whose path ends in `names`.
  template <class T>
  auto view(std::span<const member_name> names, stream_t stream) {
    const device::guard own(device_);
    device::refuse_capture(stream, "a deep_copy's view()");
    const std::size_t number = level_named(names);
    tables_.resize(levels_.size());
    if (!tables_[number].memory) tables_[number] = list_on_device(number, stream);
    const buffer_table& table = tables_[number];
    if (table.overlaps && !std::is_const_v<T>)
      throw error("these buffers overlap, so changes to them would race; const_view() reads them");
    return borrow(pointer_table_view<T, std::size_t>{reinterpret_cast<T* const*>(table.pointers()),
                                                     table.sizes(), table.count},
                  {.stream = stream});
  }

 private:
  using space = std::conditional_t<sizeof(Byte) != 0, device, void>;

  struct buffer_table {
    std::size_t count = 0;
    unique_memory<device> memory = allocate_in<device>(2 * count * sizeof(void*));
    bool overlaps = false;

    std::byte** pointers() const { return reinterpret_cast<std::byte**>(memory.get()); }
    std::size_t* sizes() const { return reinterpret_cast<std::size_t*>(memory.get()) + count; }
  };

  /// Returns whether there is anything to move.
  bool accept(bytes structs, const char* call, const transfer& how) const {
    if (structs.size() != bytes_) {
      throw shape_error("the host has " +
                        std::to_string(structs.size() / levels_[0].element_bytes) +
                        " structs where the device has " + std::to_string(size()));
    }
    if (structs.empty()) return false;
    device::refuse_capture(how.stream, call);
    require_readable(structs.data(), "the structs");
    return true;
  }

  host_levels on_host(bytes structs) const { return {levels_, shapes_, structs}; }
  bool holds_pointers(std::size_t number) const { return !levels_[number].children.empty(); }

  /// Returns false, before most values have crossed, if the levels cannot be arrays.
  bool upload_first(bytes structs, const transfer& how) try {
    overlap_sample sample(structs);
    for (std::size_t number = 0; number < levels_.size(); ++number) {
      if (levels_[number].repeats || (number > 0 && sample.overlaps_with(on_host(structs), number)))
        return false;
      shapes_.push_back(
          scan(level_rows(on_host(structs), number, direction::upload), staging_->threads()));
    }
    for (std::size_t number = 0; number < levels_.size(); ++number) allocate(number, how);

    // The search needs every level's sizes on the device, and the values of those with pointers.
    const bool searches = !sample.is_whole();
    for (std::size_t number = 0; number < levels_.size(); ++number)
      send(structs, number, !searches || holds_pointers(number), how);
    if (searches) {
      const arena& last = arrays_.back()->placed().memory;  // whose values have yet to come
      if (any_overlap<Byte>(on_device_, structs, {last.base(), last.value_bytes()}, how.stream))
        return false;
      for (std::size_t number = 0; number < levels_.size(); ++number) {
        if (!holds_pointers(number)) send(structs, number, true, how);
      }
    }
    moved_ = allocate_in<device>(sizeof(unsigned));
    point_at_levels(how.stream);
    return true;
  } catch (const shape_error&) {
    return false;  // a buffer may be too long for a row; the other way says what else is wrong
  } catch (const out_of_memory&) {
    return false;  // sharing that the sample missed may be the cause
  }

  void allocate(std::size_t number, const transfer& how) {
    const level& own = levels_[number];
    arrays_.push_back(
        std::make_unique<storage<space>>(own.layout, own.kernels, shapes_[number],
                                         options{.stream = how.stream, .staging = how.staging}));
    if (number == 0) return;
    gapped_view<Byte> made;  // which is laid out alike for all types
    std::memcpy(&made, arrays_.back()->view().bytes(), sizeof(made));
    const gapped_bytes structs{.values = data(), .element_bytes = levels_[0].element_bytes};
    on_device_.push_back(
        {{made.values, made.starts, made.count, own.element_bytes, gap_between(own.element_bytes)},
         shapes_[number].extent().elements * own.element_bytes,
         own.parent == 0 ? structs : on_device(own.parent).buffers,
         own.offset});
  }

  const device_level& on_device(std::size_t number) const { return on_device_[number - 1]; }

  void send(bytes structs, std::size_t number, bool values, const transfer& how) {
    arrays_[number]->upload(level_rows(on_host(structs), number, direction::upload), how,
                            {values, /*waits=*/false});
  }

  void point_at_levels(stream_t stream) const {
    for (const device_level& each : on_device_)
      for_each_index<space>(each.buffers.count, point_at_buffers{each}, {.stream = stream});
    device::wait(stream);
  }

  bool any_moved(stream_t stream) const {
    auto* found = reinterpret_cast<unsigned*>(moved_.get());
    fill_bytes(found, 0, sizeof(*found), stream);
    for (const device_level& each : on_device_)
      for_each_index<space>(each.buffers.count, find_moved{each, found}, {.stream = stream});
    return device::read(found, stream) != 0;
  }

  /// Const buffers without pointers do not come back, so by a download the host may have freed
  /// them.
  void require_sizes(bytes structs, bool all, const transfer& how) const {
    for (std::size_t number = 1; number < levels_.size(); ++number) {
      if (!all && !levels_[number].writable && !holds_pointers(number)) continue;
      arrays_[number]->require_lengths(level_rows(on_host(structs), number, direction::upload),
                                       *staging::or_default(how.staging));
    }
  }

  void require_mapped_sizes(const std::vector<buffer>& buffers) const {
    if (!std::ranges::equal(buffers, mapped_, {}, &buffer::bytes, &buffer::bytes))
      throw shape_error("the host's sizes are not those that were uploaded");
  }

  void download_levels(std::span<Byte> structs, const transfer& how) {
    bool checked = false;
    const auto check_once = [&] {
      if (!std::exchange(checked, true)) require_sizes(structs, /*all=*/false, how);
    };
    // A level is found through those above it, which must not be trusted unchecked.
    const auto is_deep = [](const level& each) { return each.parent != 0; };
    if (std::ranges::any_of(levels_, is_deep)) check_once();
    for (std::size_t number = levels_.size(); number-- > 0;) {
      if (!levels_[number].writable || levels_[number].is_table) continue;
      arrays_[number]->download(level_rows(on_host(structs), number, direction::download), how,
                                check_once);
    }
  }

  /// Gives each buffer the address that it has in its level.
  void find_on_device(std::vector<buffer>& buffers) const {
    struct progress {
      std::size_t buffers = 0;
      std::size_t bytes = 0;
    };
    std::vector<progress> done(levels_.size());
    buffers[0].device = data();
    for (buffer& each : std::span(buffers).subspan(1)) {
      progress& before = done[each.level];
      if (each.bytes > 0)
        each.device = on_device(each.level).buffers.address(before.buffers, 0) + before.bytes;
      before = {before.buffers + 1, before.bytes + each.bytes};
    }
    for (std::size_t number = 1; number < levels_.size(); ++number) {
      if (done[number].buffers != on_device(number).buffers.count)
        throw shape_error("the host's structs share buffers that the uploaded ones did not");
    }
  }

  std::size_t level_named(std::span<const member_name> names) const {
    const auto is_named = [&](const level& each) {
      return each.path.size() >= names.size() &&
             std::ranges::equal(std::span(each.path).last(names.size()), names);
    };
    const auto matches = std::ranges::count_if(levels_, is_named);
    if (matches == 0) throw error("view() takes a pointer that the deep_copy was given");
    if (matches > 1)
      throw error("several pointers have this name; give view() the members that lead to one");
    return static_cast<std::size_t>(std::ranges::find_if(levels_, is_named) - levels_.begin());
  }

  buffer_table list_on_device(std::size_t number, stream_t stream) const {
    if (!arrays_.empty()) {
      const gapped_bytes& buffers = on_device(number).buffers;
      buffer_table table{buffers.count};
      for_each_index<space>(table.count, list_level{buffers, table.pointers(), table.sizes()},
                            {.stream = stream});
      return table;
    }
    std::vector<std::size_t> words;
    std::vector<std::size_t> sizes;
    byte_ranges ranges;
    for (const buffer& each : mapped_) {
      if (each.level != number) continue;
      if (each.bytes > 0) ranges.emplace_back(address_of(each.device), each.bytes);
      words.push_back(address_of(each.device));
      sizes.push_back(each.bytes / levels_[number].element_bytes);
    }
    words.insert(words.end(), sizes.begin(), sizes.end());
    buffer_table table{sizes.size()};
    table.overlaps = sort_and_find_overlap(ranges);
    device::copy(table.memory.get(), words.data(), words.size() * sizeof(words[0]),
                 direction::upload, stream);
    device::wait(stream);
    return table;
  }

  std::vector<level> levels_;
  std::size_t bytes_;  // of the structs
  int device_ = device::current();
  std::shared_ptr<staging> staging_;  // so that all levels use the same threads
  std::vector<shape> shapes_;
  std::vector<std::unique_ptr<storage<space>>> arrays_;
  std::vector<device_level> on_device_;  // from level 1 on
  unique_memory<device> moved_;
  std::optional<address_map<Byte>> map_;
  std::vector<buffer> mapped_;        // as uploaded
  std::vector<buffer_table> tables_;  // for views
};

}  // namespace layouts::detail
