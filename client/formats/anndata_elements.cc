#include "client/formats/anndata_elements.h"

namespace celltaxa {

using hdf5::Handle;

Handle Encoded(hdf5::Writer& writer, Handle element,
               const std::string& encoding) {
  const bool is_first_version =
      encoding == "anndata" || encoding == "dict" || encoding == "csr_matrix";
  writer.SetText(element, "encoding-type", encoding);
  writer.SetText(element, "encoding-version",
                 is_first_version ? "0.1.0" : "0.2.0");
  return element;
}

Handle AddCategorical(hdf5::Writer& writer, const Handle& frame,
                      const std::string& name, int64_t rows) {
  constexpr int8_t kFalse = 0;
  Handle group = Encoded(writer, writer.AddGroup(frame, name), "categorical");
  writer.SetAttribute(group, "ordered", writer.boolean_type(), -1, &kFalse);
  Encoded(writer, writer.AddList(group, "codes", H5T_NATIVE_INT32, rows),
          "array");
  return group;
}

void AddColumn(hdf5::Writer& writer, const Handle& frame,
               const std::string& name, const Column& column) {
  const Handle group =
      AddCategorical(writer, frame, name, std::ssize(column.codes));
  writer.Write(writer.Open(group, "codes"), H5T_NATIVE_INT32, 0,
               column.codes.size(), column.codes.data());
  Encoded(writer, writer.AddTexts(group, "categories", column.levels),
          "string-array");
}

Handle AddFrame(hdf5::Writer& writer, const std::string& name,
                std::span<const std::string> columns) {
  Handle frame =
      Encoded(writer, writer.AddGroup(writer.root(), name), "dataframe");
  writer.SetText(frame, "_index", "_index");
  writer.SetTexts(frame, "column-order", columns);
  return frame;
}

}  // namespace celltaxa
