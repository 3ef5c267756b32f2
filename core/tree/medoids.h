// Partitioning around medoids, or PAM (Kaufman and Rousseeuw, 1990).

#ifndef CELLTAXA_CORE_TREE_MEDOIDS_H_
#define CELLTAXA_CORE_TREE_MEDOIDS_H_

#include <span>
#include <vector>

#include "core/tree/distances.h"

namespace celltaxa {

// Each item's part, from 0 to `parts` - 1. No part is empty, so there must be
// at least as many items. Each swap takes quadratic time, whatever `parts`.
std::vector<int> PartitionAroundMedoids(const Distances& distances, int parts);

// Each item's silhouette width, from -1 to 1: how much nearer it is to its own
// part than to the next nearest. 0 for an item alone in its part.
std::vector<double> Silhouettes(const Distances& distances,
                                std::span<const int> part_of_item);

// The first of `items` that has the least total distance to the others.
int Medoid(const Distances& distances, std::span<const int> items);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_MEDOIDS_H_
