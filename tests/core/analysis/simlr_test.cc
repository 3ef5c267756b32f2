#include "core/analysis/simlr.h"

#include <random>
#include <set>
#include <vector>

#include "gtest/gtest.h"

namespace celltaxa {
namespace {

// Clouds of these sizes, far apart in 30 dimensions. Returns how many clusters
// there are, and how many distinct pairs of a cloud and a cluster.
std::pair<int, int> ClusterClouds(const std::vector<int>& sizes,
                                  int clusters = 0) {
  std::vector<int> clouds;
  for (size_t cloud = 0; cloud < sizes.size(); ++cloud) {
    clouds.insert(clouds.end(), sizes[cloud], cloud);
  }
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Eigen::MatrixXf points(30, clouds.size());
  for (int point = 0; point < points.cols(); ++point) {
    for (int axis = 0; axis < 30; ++axis) {
      points(axis, point) = normal(random) + (axis == clouds[point] ? 9 : 0);
    }
  }
  const std::vector<int> found = Simlr(points, clusters, 0);
  std::set<std::pair<int, int>> pairs;
  for (size_t point = 0; point < clouds.size(); ++point) {
    pairs.emplace(clouds[point], found[point]);
  }
  return {std::set(found.begin(), found.end()).size(), pairs.size()};
}

TEST(SimlrTest, FindsTheNumberOfClouds) {
  EXPECT_EQ(ClusterClouds({10, 10}), std::pair(2, 2));
  EXPECT_EQ(ClusterClouds({400, 100, 25}), std::pair(3, 3));
  EXPECT_EQ(ClusterClouds(std::vector<int>(12, 50)), std::pair(12, 12));
}

TEST(SimlrTest, FindsNoStructureInOneCloudUnlessTold) {
  for (const int size : {20, 30, 60, 500}) {
    EXPECT_EQ(ClusterClouds({size}).first, 1) << size;
  }
  EXPECT_EQ(ClusterClouds({60}, 3).first, 3);
}

}  // namespace
}  // namespace celltaxa
