#include <utility>

#include "celltaxa/v1/admin_service.grpc.pb.h"
#include "server/registry/backup.h"
#include "server/rpc/services.h"

namespace celltaxa {
namespace {

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(Gate& gate, Backend& backend, const Authenticator& tokens)
      : gate_(gate), backend_(backend), tokens_(tokens) {}

  grpc::Status Backup(grpc::ServerContext* context,
                      const v1::BackupRequest* request,
                      grpc::ServerWriter<v1::BackupResponse>* stream) override {
    return gate_.HandleStream(
        {context, __func__, request}, kAdministerRole, [&](Rpc& rpc) {
          return WriteBackup(*backend_.store, [&](std::string_view bytes) {
            return rpc.WriteData<v1::BackupResponse>(*stream, bytes);
          });
        });
  }

  // Not limited as a stream is: a busy primary must still revoke tokens.
  grpc::Status GetCatalog(grpc::ServerContext* context,
                          const v1::GetCatalogRequest* request,
                          v1::Catalog* response) override {
    return gate_.Handle(
        {context, __func__, request}, {v1::ROLE_REPLICA}, [&](Rpc& /*rpc*/) {
          if (const AcceptedTokens tokens = tokens_.tokens()) {
            response->set_authenticates(true);
            response->mutable_tokens()->Add(tokens->begin(), tokens->end());
          }
          ASSIGN_OR_RETURN(const auto models, backend_.models.Catalog());
          response->mutable_models()->Add(models.begin(), models.end());
          return absl::OkStatus();
        });
  }

 private:
  Gate& gate_;
  Backend& backend_;
  const Authenticator& tokens_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAdminService(Gate& gate, Backend& backend,
                                               const Authenticator& tokens) {
  return std::make_unique<AdminService>(gate, backend, tokens);
}

}  // namespace celltaxa
