// What the code that NVRTC compiles tells the program about a kernel file. Both sides include it.
#pragma once

namespace layoutbench {

/// What one byte of a value belongs to. A `bool` can hold nothing but 1, and a compiler fills a
/// constant's padding with 0.
enum class member_tag : unsigned char {
  padding,
  boolean,
  hidden,  // in a class that does not show its members
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
};

/// A type's description. Its bytes' tags are in a constant of their own.
struct type_facts {
  unsigned bytes;
  unsigned alignment;
  unsigned numbers;  // that make it up between braces; 0 if it has other members
};

/// What a kernel file declares. Whatever it leaves out is 0.
struct file_facts {
  type_facts element;
  type_facts result;
  unsigned threads_per_row;
  unsigned threads_per_block;
  unsigned shared_bytes_per_thread;
  unsigned make_element_arguments;
  float result_tolerance;
  bool has_element;
  bool element_splits;  // the library knows its members, so it can lie as soa and tiled
};

/// Stands in for a file's element wherever it is only moved. A copy keeps the padding too.
template <unsigned long Bytes, unsigned long Alignment>
struct alignas(Alignment) opaque {
  unsigned char bytes[Bytes];
};

/// What has a column of its own under soa and tiled: a member, or an element of an array.
struct element_part {
  unsigned offset;
  unsigned bytes;
};

/// Sums over the warps of a plain loop through each row.
struct warp_totals {
  unsigned long long lane_steps;   // as every lane waits for its warp's longest row
  unsigned long long first_loads;  // one for each warp that has an element
  unsigned long long cache_lines;  // that those loads touch
};

}  // namespace layoutbench
