// Ends a run early without losing what it has measured.
#pragma once

namespace layoutbench {

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, and a closed pipe is a failed write.
/// Another signal, a second or more after the first, ends the process.
void catch_interrupts();
bool interrupted();

/// Throws `skipped` once interrupted.
void stop_if_interrupted();

}  // namespace layoutbench
