#pragma once

#include <vector>

#include "tuner/reference/allowed.hpp"
#include "tuner/reference/reference.hpp"

// What the normalisations share. A plane is a set of values with one mean: an image's channel, or a row.
namespace acl_tune::reference {

/// A tensor in row-major order as [groups, length, lanes]: each group interleaves `lanes` planes.
struct Planes {
  std::int64_t groups;
  std::int64_t length;
  std::int64_t lanes;
};

/// The planes of an operator that takes a layout.
Planes image_planes(const Call& call);

/// Gives each plane its own centre and spread, so that using another plane's statistics shows.
void fill_planes(const Planes& planes, DataType type, Fill fill, Random& random, Writer& writer);

/// The true statistics of one plane, and what an F32 computation may make of them.
struct Statistics {
  double mean = 0;
  double variance = 0;
  Allowed allowed_mean;      ///< Anything, if the plane holds an infinity or NaN.
  Allowed allowed_variance;  ///< Exactly 0 only for a constant plane.
};

/// Takes two passes over each group in turn.
class StatisticsReader {
 public:
  StatisticsReader(const Planes& planes, const Tensor& tensor, const std::byte* buffer);

  /// One entry for each lane of the next group.
  const std::vector<Statistics>& next_group();
  /// Goes to the group that starts at that row-major position.
  void seek(std::int64_t position) {
    first_pass_.seek(position);
    second_pass_.seek(position);
  }

 private:
  struct Sums {
    double origin = 0;  ///< The first value; subtracting it keeps a constant plane's sum exact.
    double shift = 0;   ///< The mean less the origin.
    double squares = 0;
    double farthest = 0;
  };

  template <typename Visit>
  void pass(Reader& reader, Visit visit);
  [[nodiscard]] Statistics summarise(const Sums& sums) const;

  Planes planes_;
  Reader first_pass_;
  Reader second_pass_;
  std::vector<double> values_;
  std::vector<Sums> sums_;
  std::vector<Statistics> statistics_;
};

/// How many elements of a group are handled at a time.
inline constexpr std::int64_t kPlaneBlock = 1024;

}  // namespace acl_tune::reference
