#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/formats/anndata_frame.h"
#include "client/formats/errors.h"
#include "client/formats/hdf5/matrices.h"
#include "client/formats/readers.h"

namespace celltaxa {
namespace {

// One of the file's matrices, and the frame that names its genes.
struct Layer {
  std::string name;
  std::string matrix;
  std::string genes;
};

// Layers of counts are the best stand-ins for X, and then those of logarithms.
int LayerRank(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  const auto has = [&](const char* word) {
    return lower.find(word) != std::string::npos;
  };
  if (has("count") || has("raw") || has("umi")) return 0;
  return has("log") || has("norm") || lower == "data" ? 1 : 2;
}

// In order of preference.
absl::StatusOr<std::vector<Layer>> ListLayers(const hdf5::Node& root) {
  std::vector<Layer> layers;
  if (root.Has("X")) layers.push_back({"X", "X", "var"});
  if (root.Has("raw/X")) layers.push_back({"raw", "raw/X", "raw/var"});
  if (root.Has("raw.X")) layers.push_back({"raw", "raw.X", "raw.var"});
  if (!root.Has("layers")) return layers;
  ASSIGN_OR_RETURN(const hdf5::Node group, root.Child("layers"));
  ASSIGN_OR_RETURN(std::vector<std::string> names, group.Children());
  std::ranges::stable_sort(names, {}, LayerRank);
  for (const std::string& name : names) {
    const bool taken = std::ranges::count(layers, name, &Layer::name) > 0;
    layers.push_back(
        {taken ? "layers/" + name : name, "layers/" + name, "var"});
  }
  return layers;
}

absl::StatusOr<Layer> FindLayer(const std::vector<Layer>& layers,
                                const std::string& name) {
  std::vector<std::string> names;
  for (const Layer& layer : layers) {
    if (layer.name == name || layer.matrix == name) return layer;
    names.push_back(layer.name);
  }
  return kNotFound("LAYER_NOT_FOUND",
                   "there is no layer {}; the layers are: {}", Quoted(name),
                   Listed(names));
}

// The first layer that is not scaled. If all are, the first, whose values will
// be refused with their cell and gene.
absl::StatusOr<Layer> ChooseLayer(const hdf5::Node& root,
                                  const std::vector<Layer>& layers,
                                  std::vector<std::string>& notes) {
  const Layer* scaled = nullptr;
  for (const Layer& layer : layers) {
    ASSIGN_OR_RETURN(const hdf5::Node node, root.Child(layer.matrix));
    // anndata writes None as a dataset with no extents.
    if (!node.is_group() && node.shape().empty()) continue;
    ASSIGN_OR_RETURN(const bool is_scaled, hdf5::LooksScaled(node));
    if (is_scaled) {
      if (scaled == nullptr) scaled = &layer;
      continue;
    }
    if (layer.name != "X") {
      notes.push_back(
          fmt::format("{}, so {} is read; --layer chooses another",
                      scaled != nullptr
                          ? scaled->name + " is scaled (it has negative values)"
                          : "there is no X",
                      Quoted(layer.name)));
    }
    return layer;
  }
  if (scaled != nullptr) return *scaled;
  return BadFile("there is no matrix: no X, raw or layer");
}

absl::StatusOr<Matrix> OpenAnnDataMatrix(const hdf5::Node& node) {
  if (!node.is_group()) return hdf5::OpenDenseMatrix(node, hdf5::Major::kCells);
  const bool old = node.HasAttribute("h5sparse_format");
  ASSIGN_OR_RETURN(
      const std::string format,
      node.TextAttribute(old ? "h5sparse_format" : "encoding-type"));
  ASSIGN_OR_RETURN(const std::vector<int64_t> shape,
                   node.IntegersAttribute(old ? "h5sparse_shape" : "shape"));
  const bool by_cell = format.starts_with("csr");
  if (shape.size() != 2 || (!by_cell && !format.starts_with("csc"))) {
    return BadFile(
        "{} has the encoding {}, and is not a CSR, CSC or dense matrix",
        node.name(), Quoted(format));
  }
  return hdf5::OpenSparseMatrix(
      node, by_cell ? hdf5::Major::kCells : hdf5::Major::kFeatures, shape[0],
      shape[1]);
}

}  // namespace

absl::StatusOr<FileParts> ReadH5adParts(const hdf5::Node& root,
                                        const ReadOptions& options) {
  FileParts parts;
  ASSIGN_OR_RETURN(const std::vector<Layer> layers, ListLayers(root));
  ASSIGN_OR_RETURN(const Layer layer,
                   options.layer.empty()
                       ? ChooseLayer(root, layers, parts.info.notes)
                       : FindLayer(layers, options.layer));
  parts.info.format = "h5ad";
  parts.info.layer = options.layer.empty() ? layer.name : options.layer;
  ASSIGN_OR_RETURN(const hdf5::Node node, root.Child(layer.matrix));
  ASSIGN_OR_RETURN(parts.matrix, OpenAnnDataMatrix(node));
  ASSIGN_OR_RETURN(parts.cells, OpenAnnDataFrame(root, "obs"));
  ASSIGN_OR_RETURN(parts.features, OpenAnnDataFrame(root, layer.genes));
  return parts;
}

}  // namespace celltaxa
