// Transfers that move some members of each record, and leave the others as they are on both sides.
// Only those members cross the bus.
#pragma once

#include "layouts/core/field.cuh"
#include "layouts/structure/any_layout.hpp"
#include "layouts/transfer/kernels.cuh"
#include "layouts/transfer/source.hpp"

namespace layouts::detail {

/// The members of one record as they cross the bus: back to back.
template <auto... Pointers>
struct packed_members {
  std::byte bytes[(sizeof(member_type<Pointers>) + ...)];

  /// From or to the record at a pointer of either kind.
  template <class Record>
  LAYOUTS_HD void move(bool to_record, const Record& record) {
    std::byte* next = bytes;
    (move_member<Pointers>(to_record, record, next), ...);
  }

 private:
  template <auto Pointer, class Record>
  LAYOUTS_HD static void move_member(bool to_record, const Record& record, std::byte*& next) {
    for (std::size_t i = 0; i < parts_in<member_type<Pointer>>; ++i) {
      auto& part = field_at<Pointer>(record, i);
      if (to_record) {
        memcpy(static_cast<void*>(&part), next, sizeof(part));
      } else {
        memcpy(next, &part, sizeof(part));
      }
      next += sizeof(part);
    }
  }
};

/// The host's rows hold Host: whole records, or the one member alone.
template <class View, class Host, class Packed>
struct member_mover {
  static constexpr bool host_has_records = std::is_same_v<Host, value_of<View>>;

  static void pack(direction way, std::byte* host, std::byte* packed, std::size_t count) {
    if constexpr (host_has_records) {
      auto* records = reinterpret_cast<Host*>(host);
      auto* members = reinterpret_cast<Packed*>(packed);
      for (std::size_t i = 0; i < count; ++i)
        members[i].move(/*to_record=*/way == direction::download, records + i);
    } else {
      move_bytes<layouts::host>(way, host, packed, count * sizeof(Packed), nullptr);
    }
  }

  static void copy(const any_view& view, direction way, std::size_t row,
                   std::span<const segment> segments) {
    for (const segment& part : segments) {
      const auto placed = view.as<View>()[row++];
      for (std::size_t i = 0; i < part.count; ++i) {
        Packed members;
        if (way == direction::upload) pack(way, part.host + i * sizeof(Host), members.bytes, 1);
        members.move(/*to_record=*/way == direction::upload, &placed[part.skip + i]);
        if (way == direction::download) pack(way, part.host + i * sizeof(Host), members.bytes, 1);
      }
    }
  }
};

template <class View, class Space, class Host, auto... Pointers>
chosen_members choose_members() {
  using packed = packed_members<Pointers...>;
  using mover = member_mover<View, Host, packed>;
  chosen_members chosen{sizeof(Host), sizeof(packed),
                        mover::host_has_records ? mover::pack : nullptr};
  if constexpr (std::is_same_v<Space, host>) {
    chosen.copy = mover::copy;
  } else {
#ifdef __CUDACC__
    chosen.place = reinterpret_cast<const void*>(place_kernel<View, packed>);
#endif
  }
  return chosen;
}

}  // namespace layouts::detail
