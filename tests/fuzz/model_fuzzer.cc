// Any bytes as an imported model, which is then bound and applied. With SEEDS
// set, it first writes a model of each method to that folder.

#include <fstream>
#include <string>

#include "core/base/enum_names.h"
#include "fmt/core.h"
#include "tests/fuzz/trained_models.h"

namespace celltaxa {
namespace {

const SimulatedSet* model_query = nullptr;

void StartModelFuzzer() {
  auto* set = new SimulatedSet(FuzzingCells());
  if (const char* folder = std::getenv("SEEDS")) {
    for (const auto& model : ModelOfEachMethod(set->reference)) {
      std::ofstream(
          fmt::format("{}/{}", folder, EnumWord(model->description.method())))
          << SerializeModel(*model);
    }
  }
  // Binding does more when a gene is missing.
  set->reference.genes.set_symbols(0, "OTHER");
  model_query = set;
}

void FuzzModel(const std::string& bytes) {
  const auto model = ParseModel(bytes);
  if (!model.ok()) return;
  const auto bound = BoundModel::Create(*model, model_query->reference.genes,
                                        v1::SCALE_COUNTS);
  if (!bound.ok()) return;
  (*bound)->classifier().Coverage();
  ClassifyAndCheck(**bound, model_query->cells.Slice(0, 4));
}

}  // namespace
}  // namespace celltaxa

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  celltaxa::StartModelFuzzer();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  celltaxa::FuzzModel({data, size});
  return 0;
}
