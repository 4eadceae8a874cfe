// What NVRTC reads after a kernel file: it checks the file's declarations and describes them.
#pragma once

#if defined(element) || defined(threads_per_row) || defined(threads_per_block)
#error element, threads_per_row and threads_per_block must be declared, and not be macros
#endif

using namespace layoutbench::rtc::defaults;

namespace layoutbench::rtc {

using value = cuda::std::conditional_t<is_absent<::element>, LAYOUTBENCH_TYPE, ::element>;

static_assert(cuda::std::is_trivially_copyable_v<value> && !cuda::std::is_array_v<value>,
              "element must be a number or a trivially copyable struct");
static_assert(::threads_per_row >= 1 && ::threads_per_row <= 1024 &&
                  (::threads_per_row & (::threads_per_row - 1)) == 0,
              "threads_per_row must be a power of two from 1 to 1024");
static_assert(::threads_per_block >= 0 && ::threads_per_block <= 1024 &&
                  ::threads_per_block % ::threads_per_row == 0,
              "threads_per_block must be a multiple of threads_per_row, and at most 1024");
static_assert(::shared_bytes_per_thread >= 0, "shared_bytes_per_thread must not be negative");
static_assert(::result_tolerance >= 0 && ::result_tolerance < 1,
              "result_tolerance must be from 0 to below 1");
static_assert(cuda::std::is_same_v<decltype(&::setup), void (*)()>,
              "setup must be __global__ void setup()");

struct element_maker {
  template <class... Arguments>
  __device__ auto operator()(Arguments... arguments) const
      -> decltype(::make_element(arguments...)) {
    return ::make_element(arguments...);
  }
};

static_assert(arguments_of<element_maker, value>() > 0 ||
                  cuda::std::is_invocable_v<element_maker, absent>,
              "make_element must be __device__ element make_element(size_t row, unsigned i), "
              "with unsigned long long random as a third parameter if you want one");

template <class View>
using signature_for = signature<View, decltype(&::kernel<View>)>;

template <class View>
using result_for = typename signature_for<View>::result;

template <class View>
__device__ constexpr file_facts describe() {
  return {facts_of<value>(),
          is_absent<result_for<View>> ? type_facts{} : facts_of<result_for<View>>(),
          ::threads_per_row,
          ::threads_per_block,
          ::shared_bytes_per_thread,
          arguments_of<element_maker, value>(),
          static_cast<float>(::result_tolerance),
          !is_absent<::element>,
          layouts::detail::can_split<value>};
}

}  // namespace layoutbench::rtc
