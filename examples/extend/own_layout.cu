// A layout of your own: the first elements of each row in a fixed slot, the rest in an overflow
// area.
//
//   slots  [a b][d .][e f]      overflow  c      starts  [0][1][1]
//
//   own_layout --layouts capped,flattened
#include <benchmarks/extend.cuh>

template <class T, std::uint32_t Cap>
struct capped_view {
  using value_type = T;
  static constexpr const char* name = "capped";

  struct row {
    T* slot;
    T* overflow;
    std::uint32_t length;

    LAYOUTS_HD std::uint32_t size() const { return length; }
    LAYOUTS_HD T& operator[](std::size_t i) const { return i < Cap ? slot[i] : overflow[i - Cap]; }
  };

  T* elements;  // all slots, then the overflow area
  std::size_t* starts;
  layouts::length_table lengths;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD row operator[](std::size_t index) const {
    return {elements + index * Cap, elements + count * Cap + starts[index], lengths[index]};
  }

  /// The library sums these, into shape.slots and each row's `start`.
  LAYOUTS_HD static std::size_t slots(std::uint32_t length, std::uint32_t /*slice_longest*/) {
    return length > Cap ? length - Cap : 0;
  }

  static capped_view allocate(const layouts::extent& shape, layouts::arena& memory) {
    return {memory.values<T>(shape.rows * Cap + shape.slots), memory.table<std::size_t>(shape.rows),
            layouts::length_table::allocate(shape, memory), shape.rows};
  }

  LAYOUTS_HD void link(const layouts::row_place& place, const layouts::table_writer& tables) const {
    tables.store(starts + place.index, place.start);
    lengths.link(place, tables);
  }
};

int main(int argc, char** argv) {
  layoutbench::registry cases = layoutbench::built_in();
  layoutbench::add_layout<capped_view<float, 16>>(cases);
  return layoutbench::run(argc, argv, cases);
}
