#pragma once

#include <vector>

namespace shardboost::report {

struct Point {
  double x;
  double y;
};
using Points = std::vector<Point>;

struct Interval {
  double low;
  double high;
};

}  // namespace shardboost::report
