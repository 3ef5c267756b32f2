#ifndef CELLTAXA_CLIENT_RESULTS_RESULT_WRITER_H_
#define CELLTAXA_CLIENT_RESULTS_RESULT_WRITER_H_

#include <memory>
#include <vector>

#include "client/cell_source.h"
#include "client/formats/output_file.h"
#include "client/results/result_columns.h"

namespace celltaxa {

// Writes a row for each cell. Nothing appears until Commit.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  // Called once, first.
  virtual absl::Status Start(std::vector<ResultColumn> columns) = 0;
  virtual absl::Status Add(const BatchPlace& place,
                           const v1::CallBatch& results) = 0;
  virtual absl::Status Commit() = 0;
};

std::unique_ptr<ResultWriter> NewCsvResultWriter(OutputFile file);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_RESULTS_RESULT_WRITER_H_
