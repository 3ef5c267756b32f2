#ifndef CELLTAXA_TESTS_SUPPORT_INSTRUCTION_SETS_H_
#define CELLTAXA_TESTS_SUPPORT_INSTRUCTION_SETS_H_

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace celltaxa {

// Runs `test` once with the kernels of each instruction set that the machine
// has.
template <typename Test>
void ForEachInstructionSet(const Test& test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace celltaxa

#endif  // CELLTAXA_TESTS_SUPPORT_INSTRUCTION_SETS_H_
