// Prints a label for each cell of a file, with the installed C++ client.
//
//   annotate 127.0.0.1:7467 MODEL cells.h5ad

#include "client/annotate.h"

#include <iostream>
#include <utility>

#include "core/base/status.h"

namespace {

namespace v1 = celltaxa::v1;

class LabelPrinter final : public celltaxa::CallSink {
 public:
  absl::Status Start(const v1::AnnotateStart& /*start*/) override {
    return absl::OkStatus();
  }

  absl::Status Add(const celltaxa::BatchPlace& /*place*/,
                   const v1::CallBatch& results) override {
    for (const v1::Call& call : results.calls()) {
      std::cout << call.label() << '\n';
    }
    return absl::OkStatus();
  }
};

absl::Status Annotate(const char* address, const char* model,
                      const char* path) {
  ASSIGN_OR_RETURN(const auto client,
                   celltaxa::Client::Connect({.address = address}));
  ASSIGN_OR_RETURN(auto file, celltaxa::OpenCellFile(path, {}));
  ASSIGN_OR_RETURN(auto source, celltaxa::CellSource::Create(std::move(file)));
  v1::AnnotateHeader header;
  header.add_models(model);
  celltaxa::DescribeSource(source, header);
  LabelPrinter printer;
  return celltaxa::AnnotateCells(client, source, header, /*streams=*/4,
                                 printer);
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 4 ? Annotate(argv[1], argv[2], argv[3])
                : absl::InvalidArgumentError("give ADDRESS MODEL FILE");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
