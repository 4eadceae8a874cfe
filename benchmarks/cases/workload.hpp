// What a workload is made of. It is a struct with:
//
//   static constexpr workload_traits traits
//   template <class T> static problem prepare(typed_rows<T>& rows, const shape_summary&, seed)
//   template <class View> static void run(const View& view, const kernel_call& call)
//
// `prepare` is the serial reference. It may be constrained to the element types that it suits.
// A workload that keeps state between passes has scheduling::none and, in place of `run`:
//
//   template <class View> static ready_kernel set_up(const View& view, const kernel_call& call)
//
// These are optional:
//
//   template <class View> static constexpr bool runs_on   false leaves a layout out
//   static auto keep(view, call)   made off the clock for `run`, which finds it in call.kept()
//   static auto profile(view)      what the library chooses the schedule from, if not profile_of
#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <vector>

#include "benchmarks/cases/check.hpp"
#include "benchmarks/cases/host_rows.hpp"
#include "benchmarks/common/action.hpp"
#include "benchmarks/input/shapes.hpp"
#include "layouts/schedule/choose.hpp"

namespace layoutbench {

enum class ceiling : std::uint8_t { none, read, copy };

/// The schedules that a workload runs under, which follow from the call that it is built on.
enum class scheduling : std::uint8_t {
  none,       // for_each_index
  by_row,     // for_each_row
  by_line,    // reduce_lines; batches of matrices only
  elements,   // transform_elements, for_each_element
  reduction,  // reduce_rows
};

struct workload_traits {
  const char* name;
  scheduling schedules;
  ceiling limit = ceiling::read;
  bool in_place = false;       // it writes the rows, and has no other output
  bool undoes_itself = false;  // in place: a second run restores the rows
  bool by_default = true;      // if not, it runs only when --workloads asks for it
  bool only_matrices = false;

  [[nodiscard]] constexpr bool needs_matrices() const {
    return only_matrices || schedules == scheduling::by_line;
  }
};

/// Bytes that hold an array of any trivially copyable type.
class blob {
 public:
  template <class T>
  std::span<T> hold(std::size_t count) {
    size_ = count * sizeof(T);
    memory_ = layouts::allocate_in<layouts::host>(size_);
    return {reinterpret_cast<T*>(memory_.get()), count};
  }

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] byte_span bytes() const { return {data(), size_}; }

 private:
  layouts::unique_memory<layouts::host> memory_;
  std::size_t size_ = 0;
};

/// A workload on one shape.
struct problem {
  blob input;             // beside the rows
  blob expected;          // the output; in place, all elements after one run, back to back
  std::size_t bytes = 0;  // useful work
  std::optional<std::size_t> reads;
  result_check check;  // bit for bit, unless the workload says otherwise
};

/// The bytes of reading every element and finding where the rows end.
inline std::size_t bytes_to_read_rows(const shape_summary& shape) {
  return shape.payload_bytes +
         (shape.min_length == shape.max_length ? 0 : shape.rows * sizeof(std::uint32_t));
}

/// A problem whose output is reference(row) for each row.
template <class T, class Reference>
problem result_per_row(typed_rows<T>& rows, const shape_summary& shape,
                       const Reference& reference) {
  problem made;
  const auto results = made.expected.hold<decltype(reference(rows[0]))>(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) results[row] = reference(rows[row]);
  made.bytes = bytes_to_read_rows(shape) + made.expected.size();
  return made;
}

/// The problem's buffers, in the memory of the view.
struct kernel_call {
  const void* input_bytes;
  void* output_bytes;
  std::size_t reads;
  layouts::launch launch;
  std::size_t pass = 0;  // how many have run since the rows were filled
  std::shared_ptr<const void> kept_for_run;

  template <class T>
  const T& kept() const {
    return *static_cast<const T*>(kept_for_run.get());
  }
  template <class T>
  const T* input() const {
    return static_cast<const T*>(input_bytes);
  }
  template <class T>
  T* output() const {
    return static_cast<T*>(output_bytes);
  }
};

/// Holds whatever a workload or a peer has set up. Only `launch` is timed.
struct ready_kernel {
  action launch;
  action finish = [] {};  // puts the result in the workload's form
  action reset = [] {};   // comes before every launch
  /// The memory that holds the result, where that takes the place of the layout's own.
  std::function<std::optional<std::size_t>()> held_bytes = [] { return std::nullopt; };
};

}  // namespace layoutbench
