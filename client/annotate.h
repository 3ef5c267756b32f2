// Labels a whole query.

#ifndef CELLTAXA_CLIENT_ANNOTATE_H_
#define CELLTAXA_CLIENT_ANNOTATE_H_

#include "client/cell_source.h"
#include "client/client.h"
#include "core/base/progress.h"

namespace celltaxa {

// Takes a query's calls. Its methods are never called at once.
class CallSink {
 public:
  virtual ~CallSink() = default;

  // Called once, first.
  virtual absl::Status Start(const v1::AnnotateStart& start) = 0;
  // Called for each batch, in the file's order.
  virtual absl::Status Add(const BatchPlace& place,
                           const v1::CallBatch& results) = 0;
};

// Gives `header` the source's genes and scale.
void DescribeSource(const CellSource& source, v1::AnnotateHeader& header);

// Makes `header` name the versions that `start` gave for it, so that an alias
// or a set may change without effect.
void PinModels(const v1::AnnotateStart& start, v1::AnnotateHeader& header);

// Sends all the source's cells through FitQuery, and adds the profiles to
// `header`.
absl::Status FitToQuery(const Client& client, CellSource& source,
                        v1::AnnotateHeader& header, const Progress& progress);

// Labels the source's remaining cells over as many as `streams` streams, which
// overlaps reading, sending and computing, and spreads the work over replicas.
// If a server dies, its batches go again, always to the same model digests.
// Memory is a batch per stream.
absl::Status AnnotateCells(const Client& client, CellSource& source,
                           const v1::AnnotateHeader& header, int streams,
                           CallSink& sink);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_ANNOTATE_H_
