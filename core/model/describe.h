#ifndef CELLTAXA_CORE_MODEL_DESCRIBE_H_
#define CELLTAXA_CORE_MODEL_DESCRIBE_H_

#include <span>

#include "celltaxa/v1/model.pb.h"
#include "core/methods/method.h"

namespace celltaxa {

// The part of a model's description that is alike for all methods: the tree,
// and each type's cells, markers, held-out recall and confusions.
v1::ModelDescription DescribeTraining(const TrainingSet& set,
                                      std::span<const HeldOutCall> held_out);

// Lists, for each type that has one of these classifiers, its strongest markers
// in place of those that a test found.
void ShowOwnMarkers(const v1::MarkersDescription& markers,
                    v1::ModelDescription& description);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_DESCRIBE_H_
