// How many cells a reference needs, from learning curves on a labelled pilot.

#ifndef CELLTAXA_CORE_ANALYSIS_SAMPLE_SIZE_H_
#define CELLTAXA_CORE_ANALYSIS_SAMPLE_SIZE_H_

#include "absl/status/statusor.h"
#include "celltaxa/v1/sample_size.pb.h"
#include "core/base/progress.h"
#include "core/cells/reference.h"

namespace celltaxa {

// Checks all that can be checked without the cells.
absl::Status CheckSampleSizeSpec(const v1::SampleSizeSpec& spec,
                                 v1::Scale scale);

// Trains on random references of rising size, and tests each on other cells of
// the pilot. The same pilot and spec give the same result at any thread count.
absl::StatusOr<v1::SampleSizeResult> EstimateSampleSize(
    const Reference& reference, const v1::SampleSizeSpec& spec,
    const Progress& progress = IgnoreProgress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_SAMPLE_SIZE_H_
