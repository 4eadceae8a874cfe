// An array of your own structs on the device, with everything that they point to.
//
//   layouts::deep_copy copy(matrices,
//                           layouts::member{&Matrix::elements, &Matrix::width, &Matrix::height});
//   kernel<<<blocks, threads>>>(copy.data());
//   copy.download(matrices);
//
// While no buffers overlap and no pointer moves, each level goes through the transfer pipeline as
// one array. Otherwise an address_map follows every pointer on the host.
#pragma once

#include <optional>
#include <tuple>

#include "layouts/deep_copy/address_map.cuh"
#include "layouts/deep_copy/members.hpp"
#include "layouts/deep_copy/overlap.cuh"

namespace layouts {

namespace detail {

/// A plain array as a few long rows, since a row's length has a limit.
template <class T>
struct long_rows {
  static constexpr std::size_t row_length = std::size_t{1} << 31;
  std::span<T> values;

  std::size_t size() const { return divide_up(values.size(), row_length); }
  std::span<T> operator[](std::size_t row) const {
    return values.subspan(row * row_length, lesser(row_length, values.size() - row * row_length));
  }
};

template <class T>
struct plain_array : long_rows<T> {
  T* first_value() const { return this->values.data(); }
};

/// A download's target, in which `keep` saves parts of each old value.
template <class T, class Keep>
struct merged_array : long_rows<T> {
  Keep keep;

  void merge(std::byte* host, const std::byte* downloaded, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes; done += sizeof(T)) {
      // In place: reading a value straight after a write to part of it would stall.
      T& merged = *reinterpret_cast<T*>(host + done);
      const T old = merged;
      merged = *reinterpret_cast<const T*>(downloaded + done);
      keep(merged, old);
    }
  }
};

/// A level's buffers as host rows. A size may depend on the values, as strlen's does, so a download
/// that is changing them takes none from here.
template <bool Sized, class Level>
struct level_rows {
  const Level& level;

  std::size_t size() const { return level.size(); }
  std::span<typename Level::element> operator[](std::size_t i) const {
    return {level.pointer(i), Sized ? level.count(i) : 0};
  }
};

}  // namespace detail

template <class Struct, class... Members>
class deep_copy {
  static_assert(std::is_trivially_copyable_v<Struct>, "the structs must be trivially copyable");

 public:
  /// `structs` is a contiguous range.
  deep_copy(std::span<const Struct> structs, const Members&... members)
      : deep_copy(transfer{}, structs, members...) {}

  deep_copy(const transfer& how, std::span<const Struct> structs, const Members&... members)
      : members_(members...), size_(structs.size()), staging_(staging::or_default(how.staging)) {
    if (structs.empty()) return;
    device::refuse_capture(how.stream, "a deep_copy");
    detail::require_readable(structs.data(), "the structs");
    if (upload_levels(structs, how)) return;
    structs_.reset();
    levels_.clear();
    on_device_.clear();
    const std::vector<detail::buffer> buffers = list_buffers(structs);
    sizes_ = sizes_of(buffers);
    map_.emplace(buffers, how);
  }

  /// The structs on the device. Where a size is 0, the pointer is null.
  Struct* data() const {
    if (structs_) return structs_->view().template as<flattened_view<Struct>>().values;
    return map_ ? reinterpret_cast<Struct*>(map_->structs()) : nullptr;
  }
  std::size_t size() const { return size_; }

  /// Copies everything back, and gives each pointer the host's matching address. The host's sizes
  /// must be those that were uploaded. If it refuses, the host is as it was.
  void download(std::span<Struct> structs, const transfer& how = {}) {
    if (structs.size() != size()) {
      throw shape_error("the host has " + std::to_string(structs.size()) +
                        " structs where the device has " + std::to_string(size()));
    }
    if (structs.empty()) return;
    const device::guard own(device_);
    device::refuse_capture(how.stream, "a download");
    detail::require_readable(structs.data(), "the structs");
    if (!map_ && !any_moved(how.stream)) return download_levels(structs, how);
    if (!map_) {
      require_sizes</*Const=*/true>(structs, how);
      std::vector<detail::buffer> buffers = list_buffers(structs);
      sizes_ = sizes_of(buffers);
      find_on_device(buffers);
      map_.emplace(buffers);
    } else if (!map_->has_moved() && sizes_of(list_buffers(structs)) != sizes_) {
      throw shape_error("the host's sizes are not those that were uploaded");
    }
    map_->download(reinterpret_cast<std::byte*>(structs.data()), how);
  }

 private:
  using storage = detail::storage<device>;
  template <class Level>
  static constexpr bool is_written = !std::is_const_v<typename Level::element>;

  /// Calls visit(number, level).
  template <class Visit>
  void for_each_level(std::span<const Struct> structs, const Visit& visit) const {
    std::size_t number = 0;
    const auto numbered = [&](const auto& level) { visit(number++, level); };
    std::apply([&](const auto&... each) { (detail::for_each_level(each, structs, numbered), ...); },
               members_);
  }

  template <bool Sized, class Level, class Use>
  static void with_source(const Level& level, const Use& use) {
    const detail::level_rows<Sized, Level> rows{level};
    use(detail::source_of(rows));
  }

  /// Of lines' pointers, which hold the host's addresses at first, and never come back as values.
  bool holds_tables(std::size_t number) const {
    return number + 1 < on_device_.size() && on_device_[number + 1].tables.count > 0;
  }

  /// Returns false, before any values have crossed, if buffers overlap or are too long for a row.
  bool upload_levels(std::span<const Struct> structs, const transfer& how) try {
    const sample_verdict sample = sample_overlap(structs);
    if (sample == sample_verdict::overlap) return false;
    const options with{.stream = how.stream, .staging = how.staging};
    const detail::plain_array<const Struct> plain{{structs}};
    structs_ = allocate<flattened_view<Struct>>(detail::source_of(plain), with);
    structs_->upload(detail::source_of(plain), how, {.waits = false});
    for_each_level(structs, [&](std::size_t /*number*/, const auto& level) {
      allocate_level(structs, level, with);
    });

    // The search needs each level's sizes on the device, and the tables with the lines' pointers.
    const auto upload_where = [&](const auto& has_values) {
      for_each_level(structs, [&](std::size_t number, const auto& level) {
        const bool values = has_values(number);
        if (values || !levels_[number]->has_tables())
          with_source<true>(level, [&](const auto& rows) {
            levels_[number]->upload(rows, how, {values, /*waits=*/false});
          });
      });
    };
    const bool searches = sample == sample_verdict::unsure;
    if (searches) {
      upload_where([&](std::size_t number) { return holds_tables(number); });
      const arena& last = levels_.back()->placed().memory;  // whose values have yet to come
      if (detail::any_overlap(on_device_, structs, {last.base(), last.value_bytes()}, how.stream))
        return false;
    }
    upload_where([&](std::size_t number) { return !searches || !holds_tables(number); });
    for (const detail::device_level& level : on_device_)
      for_each_index<space>(level.buffers.count, detail::point_at_buffers{level},
                            {.stream = how.stream});
    moved_ = allocate_in<device>(sizeof(unsigned));
    device::wait(how.stream);
    return true;
  } catch (const shape_error&) {
    return false;  // the other way says what is wrong, if anything is
  } catch (const out_of_memory&) {
    return false;  // sharing that the sample missed may be the cause
  }

  template <class View>
  std::unique_ptr<storage> allocate(const detail::source& rows, const options& how) const {
    return std::make_unique<storage>(detail::erase<View>(), detail::kernels_for<View, device>(),
                                     detail::scan(rows, staging_->threads()), how);
  }

  template <class Level>
  void allocate_level(std::span<const Struct> structs, const Level& level, const options& how) {
    using T = std::remove_const_t<typename Level::element>;
    using view = detail::gapped_view<T>;
    static_assert(std::is_trivially_copyable_v<T>,
                  "what a member points to must be trivially copyable");
    with_source<true>(level,
                      [&](const auto& rows) { levels_.push_back(allocate<view>(rows, how)); });
    const view& made = levels_.back()->view().template as<view>();
    detail::device_level placed{
        {reinterpret_cast<std::byte*>(made.values), made.starts, made.count, sizeof(T), view::gap},
        levels_.back()->extent().elements * sizeof(T),
        nullptr,
        sizeof(Struct)};
    if constexpr (Level::in_tables) {
      placed.tables = on_device_.back().buffers;
    } else {
      placed.first_pointer =
          reinterpret_cast<std::byte*>(data()) +
          (detail::address_of(&level.pointer(0)) - detail::address_of(structs.data()));
    }
    on_device_.push_back(placed);
  }

  enum class sample_verdict : std::uint8_t { overlap, apart, unsure };

  /// It settles small copies, and finds heavy sharing before memory is taken for every buffer.
  sample_verdict sample_overlap(std::span<const Struct> structs) const {
    constexpr std::size_t sample_size = 4096;
    constexpr std::size_t sample_of_many = 256;
    std::vector<std::pair<std::uintptr_t, std::size_t>> spans{
        {detail::address_of(structs.data()), structs.size_bytes()}};
    bool whole = true;
    for_each_level(structs, [&](std::size_t /*number*/, const auto& level) {
      const std::size_t step = level.size() <= sample_size ? 1 : level.size() / sample_of_many;
      whole = whole && step == 1;
      for (std::size_t i = 0; i < level.size(); i += step) {
        if (const std::size_t bytes = bytes_of(level, i); bytes > 0)
          spans.emplace_back(detail::address_of(level.pointer(i)), bytes);
      }
    });
    std::ranges::sort(spans);
    for (std::size_t i = 1; i < spans.size(); ++i) {
      if (spans[i].first - spans[i - 1].first < spans[i - 1].second) return sample_verdict::overlap;
    }
    return whole ? sample_verdict::apart : sample_verdict::unsure;
  }

  template <class Level>
  static std::size_t bytes_of(const Level& level, std::size_t i) {
    return detail::product_of(level.count(i), sizeof(typename Level::element));
  }

  bool any_moved(stream_t stream) const {
    auto* found = reinterpret_cast<unsigned*>(moved_.get());
    detail::fill_bytes(found, 0, sizeof(*found), stream);
    for (const detail::device_level& level : on_device_)
      for_each_index<space>(level.buffers.count, detail::find_moved{level, found},
                            {.stream = stream});
    return device::read(found, stream) != 0;
  }

  /// Const buffers do not come back, so the host may have freed them.
  template <bool Const>
  void require_sizes(std::span<const Struct> structs, const transfer& how) const {
    for_each_level(structs, [&]<class Level>(std::size_t number, const Level& level) {
      if (!Const && !is_written<Level>) return;
      with_source<true>(level, [&](const auto& rows) {
        levels_[number]->require_lengths(rows, *staging::or_default(how.staging));
      });
    });
  }

  void download_levels(std::span<Struct> structs, const transfer& how) {
    bool checked = false;
    const auto check_once = [&] {
      if (!std::exchange(checked, true)) require_sizes<false>(structs, how);
    };
    for_each_level(structs, [&]<class Level>(std::size_t number, const Level& level) {
      if (!is_written<Level> || holds_tables(number)) return;
      with_source<false>(level, [&](const auto& rows) {
        levels_[number]->download_checked(rows, how, check_once);
      });
    });
    check_once();
    const auto keep_pointers = [this](Struct& downloaded, const Struct& on_host) {
      std::apply(
          [&](const auto&... each) { ((downloaded.*each.pointer = on_host.*each.pointer), ...); },
          members_);
    };
    detail::merged_array<Struct, decltype(keep_pointers)> merged{{structs}, keep_pointers};
    structs_->download(detail::source_of(merged), how);
  }

  std::vector<detail::buffer> list_buffers(std::span<const Struct> structs) const {
    const auto bytes_at = [](const void* first) {
      return static_cast<std::byte*>(const_cast<void*>(first));
    };
    std::vector<detail::buffer> all{
        {{bytes_at(structs.data()), nullptr, structs.size_bytes(), true}, alignof(Struct), 0, 0}};
    std::size_t level_above = 0;
    for_each_level(structs, [&]<class Level>(std::size_t /*number*/, const Level& level) {
      const std::size_t first = all.size();
      all.reserve(first + level.size());
      for (std::size_t i = 0; i < level.size(); ++i) {
        const std::size_t parent = Level::in_tables ? level_above + level.owner(i) : 0;
        all.push_back(
            {{bytes_at(level.pointer(i)), nullptr, bytes_of(level, i), is_written<Level>},
             alignof(typename Level::element),
             parent,
             detail::address_of(&level.pointer(i)) - detail::address_of(all[parent].host)});
        if (all.back().host == nullptr && all.back().bytes > 0)
          throw shape_error("a struct has a size but a null pointer");
      }
      level_above = first;
    });
    return all;
  }

  static std::vector<std::size_t> sizes_of(const std::vector<detail::buffer>& buffers) {
    std::vector<std::size_t> sizes(buffers.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = buffers[i].bytes;
    return sizes;
  }

  /// Gives each buffer the address that it has in its level.
  void find_on_device(std::vector<detail::buffer>& buffers) const {
    auto next = buffers.begin();
    next++->device = reinterpret_cast<std::byte*>(data());
    for (const detail::device_level& level : on_device_) {
      for (std::size_t i = 0, before = 0; i < level.buffers.count; ++i, before += next++->bytes) {
        if (next->bytes > 0) next->device = level.buffers.address(i, 0) + before;
      }
    }
  }

  // A dependent name for `device`, so that only programs with a deep_copy compile its kernels.
  using space = std::conditional_t<sizeof(Struct) != 0, device, void>;

  std::tuple<Members...> members_;
  std::size_t size_;
  int device_ = device::current();
  std::shared_ptr<staging> staging_;  // so that all levels use the same threads
  std::unique_ptr<storage> structs_;
  std::vector<std::unique_ptr<storage>> levels_;
  std::vector<detail::device_level> on_device_;
  unique_memory<device> moved_;
  std::optional<detail::address_map<std::conditional_t<sizeof(Struct) != 0, std::byte, void>>> map_;
  std::vector<std::size_t> sizes_;  // of each buffer in the map, as uploaded
};

/// Answers wrong arguments with one error.
template <class Struct, class... Members>
  requires(!(detail::is_member_of<Members, Struct> && ...))
class deep_copy<Struct, Members...> {
  static_assert(
      sizeof(Struct) == 0,
      "deep_copy takes a transfer if any, a range of structs, and a member{&S::pointer, size} or a "
      "nested_member for each pointer; a size is a number, a member, or a function of a const S&");

 public:
  template <class... Arguments>
  explicit deep_copy(const Arguments&... arguments);
  Struct* data() const;
  std::size_t size() const;
  template <class... Arguments>
  void download(Arguments&&... arguments);
};

template <class Structs, class... Members>
  requires(!std::is_same_v<Structs, transfer>)
deep_copy(const Structs& structs, const Members&...)
    -> deep_copy<std::remove_cvref_t<decltype(*std::data(structs))>, Members...>;
template <class Structs, class... Members>
deep_copy(const transfer&, const Structs& structs, const Members&...)
    -> deep_copy<std::remove_cvref_t<decltype(*std::data(structs))>, Members...>;

}  // namespace layouts
