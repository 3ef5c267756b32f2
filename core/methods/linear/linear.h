#ifndef CELLTAXA_CORE_METHODS_LINEAR_LINEAR_H_
#define CELLTAXA_CORE_METHODS_LINEAR_LINEAR_H_

#include "core/methods/method.h"

namespace celltaxa {

// The default method: a linear discriminant that is solved for each gene list
// and depth, and a separate test for types that the reference lacks. Its models
// hold summary statistics and no cells. docs/linear.md describes it.
extern const Method kLinearMethod;

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_LINEAR_LINEAR_H_
