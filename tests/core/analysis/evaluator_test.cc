#include "core/analysis/evaluator.h"

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "core/analysis/similar_labels.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

class EvaluatorTest : public testing::Test {
 protected:
  // An empty `called` is unassigned.
  void Add(const std::string& truth, const std::string& called,
           float confidence = 1) {
    const int node = called.empty() ? kRoot : tree_.Find(called);
    ASSERT_OK(evaluator_.Add(truth, {.node = node, .confidence = confidence}));
  }

  v1::TypeEvaluation TypeNamed(const std::string& label) const {
    const v1::Evaluation result = evaluator_.Result().value();
    for (const v1::TypeEvaluation& type : result.types()) {
      if (type.label() == label) return type;
    }
    return {};
  }

  const Tree tree_ =
      Tree::Create({{"all"}, {"T", 0}, {"CD4", 1}, {"CD8", 1}, {"B", 0}})
          .value();
  Evaluator evaluator_{
      tree_,
      {{"helper", TypeSet::OfNode(tree_, 2)}, {"CD8 or B", {{3, 4}, kRoot}}}};
};

TEST_F(EvaluatorTest, DecidesTheSevenOutcomesOnTheTree) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"CD4", "CD4"}, {"CD4", "T"}, {"B", "T"}, {"CD4", "CD8"},
      {"B", ""},      {"NK", "T"},  {"NK", ""}};
  for (int i = 0; i < 7; ++i) {
    for (int copy = 0; copy <= i; ++copy) Add(cases[i].first, cases[i].second);
  }
  Add("", "B");
  ASSERT_OK_AND_ASSIGN(const v1::Evaluation result, evaluator_.Result());
  EXPECT_EQ(result.outcomes().ShortDebugString(),
            "correct: 1 correct_intermediate: 2 incorrect_intermediate: 3 "
            "misclassified: 4 "
            "incorrectly_unassigned: 5 incorrectly_assigned: 6 "
            "correctly_unassigned: 7");
  EXPECT_EQ(result.unlabelled_cells(), 1);
  EXPECT_DOUBLE_EQ(result.strict_accuracy(), 8.0 / 28);
  EXPECT_DOUBLE_EQ(result.lenient_accuracy(), 10.0 / 28);
  EXPECT_DOUBLE_EQ(result.wrong_rate(), 13.0 / 28);
  EXPECT_DOUBLE_EQ(result.known_accuracy(), 1.0 / 15);
  EXPECT_DOUBLE_EQ(result.unknown_detection_rate(), 7.0 / 13);
  EXPECT_DOUBLE_EQ(result.balanced_accuracy(), (1.0 / 7 + 0 + 7.0 / 13) / 3);
  EXPECT_EQ(TypeNamed("CD4").called_as(0).ShortDebugString(),
            "node: 3 label: \"CD8\" cells: 4");
  EXPECT_DOUBLE_EQ(TypeNamed("CD8").specificity(), 24.0 / 28);
  EXPECT_FALSE(TypeNamed("CD8").has_sensitivity());
  EXPECT_FALSE(TypeNamed("NK").has_node());
}

TEST_F(EvaluatorTest, ALabelOfScatteredTypesAcceptsJustThose) {
  for (const char* called : {"CD8", "B", "T", "CD4", ""}) {
    Add("CD8 or B", called);
  }
  EXPECT_EQ(evaluator_.Result()->outcomes().ShortDebugString(),
            "correct: 2 correct_intermediate: 1 misclassified: 1 "
            "incorrectly_unassigned: 1");
}

TEST_F(EvaluatorTest, HoldsNoFinerCallAgainstACoarseLabel) {
  Add("T", "CD8");
  Add("T", "T");
  Add("helper", "CD4");
  Add("B", "CD8");
  EXPECT_EQ(evaluator_.Result()->outcomes().correct(), 3);
  EXPECT_EQ(TypeNamed("CD4").cells(), 1);
  EXPECT_EQ(TypeNamed("CD8").specificity(), 0.5);
  EXPECT_EQ(TypeNamed("T").precision(), 0.75);
}

TEST_F(EvaluatorTest, MeasuresCalibrationOfWhatTheLabelSays) {
  Add("CD4", "T", 1);
  Add("NK", "", 1);
  Add("B", "B", 0.75);
  Add("B", "", 0.75);
  ASSERT_OK_AND_ASSIGN(const v1::Evaluation result, evaluator_.Result());
  ASSERT_EQ(result.calibration_size(), 2);
  EXPECT_EQ(result.calibration(0).accuracy(), 0.5);
  EXPECT_EQ(result.expected_calibration_error(), 0.125);
}

TEST_F(EvaluatorTest, GivesTheAreaThatComparingAllPairsGives) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<float> positives;
  std::vector<float> negatives;
  for (int cell = 0; cell < 600; ++cell) {
    const bool is_b = cell % 3 == 0;
    const float score =
        1 / (1 + std::exp(4 * normal(random) - (is_b ? 8.0F : 3.0F)));
    (is_b ? positives : negatives).push_back(score);
    ASSERT_OK(evaluator_.Add(is_b ? "B" : "CD4",
                             {.node = 4, .scores = {{4, score}}}));
  }
  double wins = 0;
  for (const float positive : positives) {
    for (const float negative : negatives) wins += positive > negative ? 1 : 0;
  }
  const v1::RocCurve roc = TypeNamed("B").roc();
  EXPECT_NEAR(roc.area(), wins / 200 / 400, 0.001);
  EXPECT_EQ(*roc.true_positive_rates().rbegin() +
                *roc.false_positive_rates().rbegin(),
            2);
  EXPECT_EQ(TypeNamed("CD4").roc().area(), 0.5);
}

TEST_F(EvaluatorTest, SaysWhatIsAmissWithTheLabels) {
  EXPECT_THAT(evaluator_.Result(), FailsWith("NO_LABELS", "label column"));
  Add("B cells", "B");
  EXPECT_THAT(evaluator_.Result()->notes(),
              ElementsAre(HasSubstr("looks like its 'B'"), HasSubstr("None")));
  absl::Status status;
  for (int cell = 0; cell < 3000 && status.ok(); ++cell) {
    status = evaluator_.Add(std::to_string(cell), {});
  }
  EXPECT_THAT(status, FailsWith("TOO_MANY_TYPES", "holds cell types"));
}

TEST(SimilarLabelsTest, OverlooksSpellingButNotMarkers) {
  const std::vector<std::string> first = {"CD4+ T cells", "CD16- mono",
                                          "Endo_1", "NK", "beta"};
  const std::vector<std::string> second = {"T-cell, CD4", "CD16+ mono",
                                           "Endo_2", "NK", "Beta cell"};
  EXPECT_THAT(SimilarLabels(first, second),
              ElementsAre(Pair("CD4+ T cells", "T-cell, CD4"),
                          Pair("beta", "Beta cell")));
}

}  // namespace
}  // namespace celltaxa
