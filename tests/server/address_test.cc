#include "transport/address.h"

#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

TEST(AddressTest, OnlyThisMachineIsLoopback) {
  for (const char* text :
       {"127.0.0.1:1", "127.9.9.9:0", "localhost:80", "[::1]:80"}) {
    EXPECT_TRUE(ParseAddress(text)->IsLoopback()) << text;
  }
  for (const char* text :
       {"0.0.0.0:1", "[::]:1", "128.0.0.1:1", "127.0.0.1.example.org:1",
        "localhost.example.org:1"}) {
    EXPECT_FALSE(ParseAddress(text)->IsLoopback()) << text;
  }
}

TEST(AddressTest, RefusesWhatIsNotAHostAndAPort) {
  for (const char* text : {"", "host", ":80", "80", "host:", "host:65536",
                           "::1:80", "http://host:80", "unix:/a:1"}) {
    EXPECT_THAT(ParseAddress(text), FailsWith("BAD_ADDRESS", "HOST:PORT"))
        << text;
  }
}

}  // namespace
}  // namespace celltaxa
