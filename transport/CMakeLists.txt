celltaxa_library(transport
  SOURCES address.cc channel.cc grpc_status.cc
  DEPS base gRPC::grpc++)
