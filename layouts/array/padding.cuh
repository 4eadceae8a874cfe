// Giving a layout's unused room a value.
#pragma once

#include "layouts/algorithms/all.cuh"
#include "layouts/core/layout.cuh"

namespace layouts {

/// The value for an array's padding, as in padded<float>(rows, pad_with{-1.0F}).
template <class T>
struct pad_with {
  T value;
};

template <class T>
pad_with(T) -> pad_with<T>;

namespace detail {

template <class View>
struct padding_view {
  using value_type = typename View::value_type;
  View view;

  LAYOUTS_HD std::size_t rows() const { return view.padding_rows(); }
  LAYOUTS_HD auto operator[](std::size_t n) const { return view.padding(n); }
};

/// `room` is how many elements the values' memory could hold.
template <class Space, class View>
void fill_padding(const View& view, const plan& known, std::size_t room,
                  const typename View::value_type& value, stream_t stream) {
  const padding_view<View> padding{view};
  const std::size_t elements = room - known.shape.elements;
  const auto mean = static_cast<std::uint32_t>(elements / greater<std::size_t>(padding.rows(), 1));
  const extent rough{padding.rows(), elements, 0,
                     greater(mean, known.shape.longest - known.shape.shortest)};
  if (elements > 0)
    run_transform(
        planned<padding_view<View>, Space>{padding, {.shape = rough, .device = known.device}},
        constant<typename View::value_type>{value}, {.stream = stream});
}

}  // namespace detail
}  // namespace layouts
