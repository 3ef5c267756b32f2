#include <map>
#include <string>

#include "core/genes/gene_match.h"
#include "tests/support/files.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

TEST(RealGenesTest, EveryTaskSharesEnoughGenes) {
  SKIP_WITHOUT_SHARED();
  std::map<std::string, v1::GeneList> genes;
  for (const auto& task : ReadTsv(SharedPath("data/tasks.tsv"))) {
    for (const std::string& name : {task.at("reference"), task.at("query")}) {
      if (genes.contains(name)) continue;
      ASSERT_OK_AND_ASSIGN(const Reference set, LoadSharedSet(name));
      genes[name] = set.genes;
    }
    ASSERT_OK_AND_ASSIGN(const GeneIndex model,
                         GeneIndex::Create(genes[task.at("reference")]));
    EXPECT_OK(CheckTrainingGenes(model));
    EXPECT_OK(MatchGenes(model, genes[task.at("query")], {}))
        << task.at("query");
  }
}

TEST(RealGenesTest, MouseCellsDoNotPassForHuman) {
  SKIP_WITHOUT_SHARED();
  ASSERT_OK_AND_ASSIGN(const Reference human, LoadSharedSet("pbmc_3k"));
  ASSERT_OK_AND_ASSIGN(const Reference mouse,
                       LoadSharedSet("mouse_intestine_haber.a"));
  ASSERT_OK_AND_ASSIGN(const GeneIndex model, GeneIndex::Create(human.genes));
  EXPECT_THAT(MatchGenes(model, mouse.genes, {}),
              FailsWith("SPECIES_MISMATCH", "Rngtt where the model has RNGTT"));
}

}  // namespace
}  // namespace celltaxa
