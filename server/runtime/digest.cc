#include "server/runtime/digest.h"

#include <unistd.h>

#include <cstdlib>
#include <new>

#include "absl/strings/escaping.h"

namespace celltaxa {

Digester::Digester() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_ || EVP_DigestInit(context_.get(), EVP_sha256()) != 1) {
    throw std::bad_alloc();
  }
}

void Digester::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Digester::Finish() {
  std::string digest(EVP_MD_size(EVP_sha256()), '\0');
  EVP_DigestFinal(context_.get(),
                  reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

std::string DigestOf(std::string_view bytes) {
  Digester digester;
  digester.Add(bytes);
  return digester.Finish();
}

std::string RandomHex(int count) {
  std::string bytes(count, '\0');
  // Fails only on a kernel too old to run this program.
  if (getentropy(bytes.data(), bytes.size()) != 0) std::abort();
  return absl::BytesToHexString(bytes);
}

}  // namespace celltaxa
