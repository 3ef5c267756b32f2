// Any bytes as a CellBatch, through every method and scale. The first byte
// picks those. With SEEDS set, it first writes inputs to that folder.

#include <cstdint>
#include <fstream>

#include "core/base/untrusted.h"
#include "core/cells/batch_proto.h"
#include "core/cells/scale.h"
#include "fmt/core.h"
#include "tests/fuzz/trained_models.h"

namespace celltaxa {
namespace {

struct BatchTarget {
  BatchTarget() {
    for (const auto& model : ModelOfEachMethod(set.reference)) {
      for (int number = 1; number <= v1::Scale_MAX; ++number) {
        const auto scale = static_cast<v1::Scale>(number);
        bindings.emplace_back(
            RulesFor(set.reference.genes, scale),
            BoundModel::Create(model, set.reference.genes, scale).value());
      }
    }
    if (const char* folder = std::getenv("SEEDS")) WriteSeeds(folder);
  }

  void WriteSeeds(const char* folder) const {
    for (int i = 0; i < std::ssize(bindings); ++i) {
      SparseRows rows;
      rows.Append(set.cells[i % set.cells.cells()]);
      // Every other one is in the wide form.
      rows.values[0] += 0.5F * (i % 2);
      v1::CellBatch batch;
      RowsToProto(rows, batch);
      std::ofstream(fmt::format("{}/{}", folder, i))
          << static_cast<char>(i) << batch.SerializeAsString();
    }
  }

  void Run(std::string_view input) const {
    v1::CellBatch batch;
    if (input.empty() || !ParseUntrusted(input.substr(1), batch)) return;
    const auto& [rules, bound] =
        bindings[static_cast<uint8_t>(input[0]) % bindings.size()];
    const auto cells = CellsFromProto(rules, std::move(batch));
    if (!cells.ok()) return;
    DetectScale(*cells).IgnoreError();
    ClassifyAndCheck(*bound, *cells);
    bound->classifier().FitQuery(*cells).IgnoreError();
  }

  SimulatedSet set = FuzzingCells();
  std::vector<std::pair<CellRules, std::shared_ptr<const BoundModel>>> bindings;
};

const BatchTarget* batch_target = nullptr;

}  // namespace
}  // namespace celltaxa

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  celltaxa::batch_target = new celltaxa::BatchTarget;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  celltaxa::batch_target->Run({data, size});
  return 0;
}
