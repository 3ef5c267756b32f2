#ifndef CELLTAXA_CORE_METHODS_CALL_PROTO_H_
#define CELLTAXA_CORE_METHODS_CALL_PROTO_H_

#include <string_view>

#include "celltaxa/v1/call.pb.h"
#include "core/methods/call.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The node's name, or "unassigned" for the root.
std::string_view LabelOfNode(const Tree& tree, int node);

v1::CallStatus StatusOfNode(const Tree& tree, int node);

// Fills `proto`, which is empty.
void CallToProto(const Tree& tree, const Call& call, v1::Call& proto);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_CALL_PROTO_H_
