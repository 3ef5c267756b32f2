#ifndef CELLTAXA_TRANSPORT_ADDRESS_H_
#define CELLTAXA_TRANSPORT_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"

namespace celltaxa {

struct Address {
  std::string ToString() const;
  // Whether traffic to it stays on this machine. Nothing is looked up, so the
  // only such name is "localhost".
  bool IsLoopback() const;

  // A name, an IPv4 address, or an IPv6 address in brackets.
  std::string host;
  int port = 0;
};

// Parses HOST:PORT.
absl::StatusOr<Address> ParseAddress(const std::string& text);

}  // namespace celltaxa

#endif  // CELLTAXA_TRANSPORT_ADDRESS_H_
