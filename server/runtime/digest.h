#ifndef CELLTAXA_SERVER_RUNTIME_DIGEST_H_
#define CELLTAXA_SERVER_RUNTIME_DIGEST_H_

#include <memory>
#include <string>
#include <string_view>

#include "openssl/evp.h"

namespace celltaxa {

// The SHA-256 of bytes that come in pieces.
class Digester {
 public:
  Digester();

  void Add(std::string_view bytes);
  // In hexadecimal. Call it once, last.
  std::string Finish();

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
};

// The SHA-256, in hexadecimal.
std::string DigestOf(std::string_view bytes);

// `count` bytes from the system's secure generator, in hexadecimal.
std::string RandomHex(int count);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_RUNTIME_DIGEST_H_
