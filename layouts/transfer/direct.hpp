// One thread lays the whole allocation out in pageable memory, and one copy moves it. This is the
// textbook recipe for layouts without pointers, and the tuned recipe for small inputs.
#pragma once

#include "layouts/structure/blueprint.hpp"
#include "layouts/transfer/options.hpp"
#include "layouts/transfer/packing.hpp"

namespace layouts::detail {

struct upload_mode {
  bool values = true;  // or only the tables
  bool waits = true;   // or it may return while the last batches cross, for the host to work on
};

/// What one transfer has to do.
struct transfer_job {
  direction way;
  host_side side;
  const blueprint& design;
  const arrangement& placed;
  bool builds_tables;
  layouts::staging& staging;
  stream_t stream;
  /// Comes before a download changes the host's rows, and may throw.
  function_ref<void()> before_writing;
  /// Comes after an upload that overwrote the padding.
  function_ref<void()> restore_padding;
  upload_mode mode;
};

/// Copies [from, to) between the host's rows and an arrangement that is in host memory too.
inline void copy_on_host(const transfer_job& job, position from, position to,
                         const arrangement& in) {
  const chosen_members* chosen = job.side.rows.chosen;
  if (in.memory.packed() && chosen == nullptr) {
    return job.side.copy(job.way, from, to,
                         in.memory.base() + from.element * job.side.element_bytes);
  }
  const row_copier copy = chosen != nullptr ? chosen->copy : job.design.layout().copy;
  const bool merges = job.way == direction::download && job.side.rows.merges();
  std::vector<std::byte> downloaded;
  job.side.for_each_block(from, to, [&](std::size_t row, std::span<const segment> segments) {
    if (!merges) return copy(in.view, job.way, row, segments);
    for (const segment& part : segments) {
      downloaded.resize(part.count * job.side.element_bytes);
      const segment aside{downloaded.data(), part.count, part.skip};
      copy(in.view, job.way, row++, {&aside, 1});
      job.side.rows.merge(part.host, downloaded.data(), downloaded.size());
    }
  });
}

/// The image leaves out what a pitch adds.
inline arrangement arrange_image(const blueprint& design, std::byte* base) {
  return design.arrange(base, 1);
}

inline std::size_t image_bytes(const blueprint& design) {
  return arrange_image(design, nullptr).memory.bytes();
}

template <class Space>
void move_values(const transfer_job& job, const arena& image) {
  const arena& placed = job.placed.memory;
  if (!placed.is_pitched()) {
    return move_bytes<Space>(job.way, image.base(), placed.base(), placed.value_bytes(),
                             job.stream);
  }
  const arena& to = job.way == direction::upload ? placed : image;
  const arena& from = job.way == direction::upload ? image : placed;
  Space::copy_lines(to.base(), to.pitch(), from.base(), from.pitch(), placed.line_bytes(),
                    placed.lines(), job.way, job.stream);
}

/// Rows that are back to back on both sides need no image.
template <class Space>
void transfer_flat(const transfer_job& job) {
  const arena& memory = job.placed.memory;
  if (job.mode.values) {
    job.side.check(host_side::begin(), job.side.end());
    move_bytes<Space>(job.way, job.side.rows.flat(), memory.base(), memory.value_bytes(),
                      job.stream);
  }
  if (job.builds_tables) {
    std::byte* image = job.staging.image(memory.bytes_from_tables());
    job.design.link(job.placed, table_writer::shifted(memory.tables(), image));
    Space::copy(memory.tables(), image, memory.bytes_from_tables(), job.way, job.stream);
  }
}

template <class Space>
void transfer_image(const transfer_job& job) {
  const arena& memory = job.placed.memory;
  std::byte* base = job.staging.image(greater(image_bytes(job.design), 1));  // never null
  const arrangement image = arrange_image(job.design, base);

  // Rows that are not packed are found through the image's own tables.
  if (job.builds_tables || !memory.packed()) {
    job.design.link(job.placed, table_writer::shifted(memory.tables(), image.memory.tables()));
  }
  if (job.way == direction::download) {
    move_values<Space>(job, image.memory);
    Space::wait(job.stream);
    return copy_on_host(job, host_side::begin(), job.side.end(), image);
  }
  if (job.mode.values) copy_on_host(job, host_side::begin(), job.side.end(), image);
  if (job.builds_tables && !memory.is_pitched()) {
    Space::copy(memory.base(), image.memory.base(), memory.bytes(), job.way, job.stream);
  } else {
    move_values<Space>(job, image.memory);
    if (job.builds_tables) {
      Space::copy(memory.tables(), image.memory.tables(), memory.bytes_from_tables(), job.way,
                  job.stream);
    }
  }
  job.restore_padding();
}

template <class Space>
void transfer_directly(const transfer_job& job) {
  job.before_writing();
  const bool flat = job.placed.memory.packed() && job.side.rows.flat() != nullptr;
  // Other layouts may keep lengths among their values.
  const bool only_tables = !job.mode.values && job.placed.memory.packed();
  flat || only_tables ? transfer_flat<Space>(job) : transfer_image<Space>(job);
  // A copy from the host may still be reading, even pageable memory, when its call returns.
  if (flat || job.way == direction::upload) Space::wait(job.stream);
}

/// The tuned recipe in host memory: there is no bus, so all threads copy straight into place.
inline void transfer_in_place(const transfer_job& job) {
  thread_pool& threads = job.staging.threads();
  job.before_writing();
  if (job.builds_tables) job.design.link_in_place(job.placed, threads);
  const host_side& side = job.side;
  threads.for_each_range(side.work(), side.work() * side.element_bytes,
                         [&](std::size_t from, std::size_t to) {
                           copy_on_host(job, side.locate(from), side.locate(to), job.placed);
                         });
}

}  // namespace layouts::detail
