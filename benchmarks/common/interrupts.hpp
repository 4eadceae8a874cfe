// Ends a run early without losing what it has measured.
#pragma once

#include <functional>
#include <thread>

namespace layoutbench {

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, and a closed pipe is a failed write.
/// Another signal, a second or more after the first, ends the process.
void catch_interrupts();
bool interrupted();

/// Throws `skipped` once interrupted.
void stop_if_interrupted();

/// Some work cannot stop when asked: a long kernel, a reference, or freeing millions of rows. If
/// this is still in scope half a second after an interrupt, it calls `last_words` on a thread of
/// its own and ends the process with the status that they return.
class interrupt_deadline {
 public:
  explicit interrupt_deadline(std::function<int()> last_words);

 private:
  std::jthread watcher_;
};

}  // namespace layoutbench
