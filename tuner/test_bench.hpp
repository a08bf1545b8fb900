#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "runtime/cache/records.hpp"

namespace acl_tune {

/// Thrown by a test bench for a candidate that did not build, launch, finish or give the right result.
struct CandidateFailure : std::runtime_error {
  CandidateFailure(Outcome how, const std::string& detail) : std::runtime_error(detail), outcome(how) {}

  Outcome outcome;
};

struct Batch {
  double seconds;
  /// The most seconds to spend first on making the caches forget the choice that ran before.
  double settling = 0;
};

/// Where the choices of one problem are tried. The tuning logic knows nothing else of the device.
class TestBench {
 public:
  virtual ~TestBench() = default;

  /// Seconds on a steady clock.
  [[nodiscard]] virtual double now() const = 0;

  /// The seconds of compiling that a choice would add to what is built or ordered. It is a fixed estimate,
  /// so that a busy machine searches like an idle one.
  [[nodiscard]] virtual double effort(const Choice& choice) const = 0;
  /// Announces a choice that is about to be timed, so that it can be built together with others.
  virtual void order(const Choice& choice) = 0;
  /// How many choices are best ordered at once.
  [[nodiscard]] virtual std::size_t appetite() const = 0;

  /// Does what is needed once for a problem, such as filling its buffers. Else the first candidate pays for
  /// it.
  virtual void prepare() {}
  /// Microseconds per call, over one warm batch.
  virtual double time(const Choice& choice, Batch batch) = 0;
  /// Checks the output at the real size, and says against what.
  virtual std::string check(const Choice& choice) = 0;

  /// Runs `work`, which uses this bench. False if it had to be abandoned at the time `end`.
  virtual bool finish_by(double /*end*/, const std::function<void()>& work) {
    work();
    return true;
  }
};

}  // namespace acl_tune
