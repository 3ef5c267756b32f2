#ifndef CELLTAXA_CORE_GENES_GENE_MAPS_H_
#define CELLTAXA_CORE_GENES_GENE_MAPS_H_

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "celltaxa/v1/genes.pb.h"

namespace celltaxa {

// Looks names up in a request's gene maps, which must outlive it.
class GeneAliases {
 public:
  static absl::StatusOr<GeneAliases> Create(
      const v1::GeneMatchOptions& options);

  bool empty() const { return maps_.empty(); }

  // The names that one map pairs with `name`, and those that another map pairs
  // with them. Never the same map twice: that would lead to paralogs.
  std::vector<std::string_view> Of(std::string_view name) const;

 private:
  using Names = absl::InlinedVector<std::string_view, 1>;
  using Partners = absl::flat_hash_map<std::string_view, Names>;

  static const Names& PartnersOf(const Partners& map, std::string_view name);

  std::vector<Partners> maps_;
};

// Whether the map pairs orthologs, not two names of one gene: most of its pairs
// are ids of two species, or symbols that differ as Cd4 and CD4 do.
bool CrossesSpecies(const v1::GeneMap& map);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_GENES_GENE_MAPS_H_
