#ifndef CELLTAXA_SERVER_ANNOTATION_GENE_CHOICE_H_
#define CELLTAXA_SERVER_ANNOTATION_GENE_CHOICE_H_

#include "absl/status/statusor.h"
#include "celltaxa/v1/annotation_service.pb.h"

namespace celltaxa {

// Answers the ChooseGenes RPC.
absl::StatusOr<v1::ChooseGenesResponse> AnswerGeneChoice(
    const v1::ChooseGenesRequest& request);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_ANNOTATION_GENE_CHOICE_H_
