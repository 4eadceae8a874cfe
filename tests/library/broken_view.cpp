// Must not compile: the view has no rows().
#include "layouts/padded.cuh"

struct broken_view : layouts::padded_view<float> {
  void rows() const = delete;
  static broken_view allocate(const layouts::extent& shape, layouts::arena& memory) {
    return {padded_view::allocate(shape, memory)};
  }
};

static_assert(sizeof(layouts::array<broken_view, layouts::host>) > 0);
