celltaxa_library(report
  SOURCES call_figures.cc dot_plot.cc proto_json.cc report_page.cc scatter.cc
  DEPS client stats web_assets web_proto OpenSSL::Crypto)
target_compile_options(report PRIVATE -O1)
