#include <atomic>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "celltaxa/v1/model_service.grpc.pb.h"
#include "core/base/limits.h"
#include "server/rpc/services.h"

namespace celltaxa {
namespace {

class ModelService final : public v1::ModelService::Service {
 public:
  ModelService(Gate& gate, ModelRegistry& models, ModelSets& sets)
      : gate_(gate), models_(models), sets_(sets) {}

  grpc::Status ListModels(grpc::ServerContext* context,
                          const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return gate_.Answer(
        {context, __func__, request}, kAnnotateRole, response,
        [&](Rpc& rpc) { return models_.List(rpc.caller(), *request); });
  }

  grpc::Status GetModel(grpc::ServerContext* context,
                        const v1::GetModelRequest* request,
                        v1::Model* response) override {
    return gate_.Answer(
        {context, __func__, request}, kAnnotateRole, response,
        [&](Rpc& rpc) { return models_.Get(rpc.caller(), request->model()); });
  }

  grpc::Status DeleteModel(grpc::ServerContext* context,
                           const v1::DeleteModelRequest* request,
                           google::protobuf::Empty* /*response*/) override {
    return gate_.Handle({context, __func__, request}, kTrainRole,
                        [&](Rpc& rpc) {
                          rpc.Note(request->ShortDebugString());
                          return models_.Delete(rpc.caller(), *request);
                        });
  }

  grpc::Status SetAlias(grpc::ServerContext* context,
                        const v1::SetAliasRequest* request,
                        v1::Model* response) override {
    return gate_.Answer({context, __func__, request}, kTrainRole, response,
                        [&](Rpc& rpc) {
                          rpc.Note(request->ShortDebugString());
                          return models_.SetAlias(rpc.caller(), *request);
                        });
  }

  grpc::Status DeleteAlias(grpc::ServerContext* context,
                           const v1::DeleteAliasRequest* request,
                           google::protobuf::Empty* /*response*/) override {
    return gate_.Handle(
        {context, __func__, request}, kTrainRole, [&](Rpc& rpc) {
          rpc.Note(request->model());
          return models_.DeleteAlias(rpc.caller(), request->model());
        });
  }

  grpc::Status ShareModel(grpc::ServerContext* context,
                          const v1::ShareModelRequest* request,
                          v1::Model* response) override {
    return gate_.Answer({context, __func__, request}, kTrainRole, response,
                        [&](Rpc& rpc) {
                          rpc.Note(request->ShortDebugString());
                          return models_.Share(rpc.caller(), *request);
                        });
  }

  grpc::Status EditModel(grpc::ServerContext* context,
                         const v1::EditModelRequest* request,
                         v1::Model* response) override {
    return gate_.Answer({context, __func__, request}, kTrainRole, response,
                        [&](Rpc& rpc) {
                          rpc.Note(request->model());
                          return models_.AddEdited(rpc.caller(), *request);
                        });
  }

  grpc::Status ExportModel(
      grpc::ServerContext* context, const v1::ExportModelRequest* request,
      grpc::ServerWriter<v1::ExportModelResponse>* stream) override {
    const Needed needed = {v1::ROLE_TRAIN, v1::ROLE_REPLICA};
    return gate_.HandleStream(
        {context, __func__, request}, needed, [&](Rpc& rpc) {
          rpc.Note(request->model());
          ASSIGN_OR_RETURN(const v1::Model model,
                           models_.Get(rpc.caller(), request->model()));
          const absl::Cleanup release = [&] { held_ -= model.size_bytes(); };
          RETURN_IF_ERROR(Hold(model.size_bytes()));
          ASSIGN_OR_RETURN(const std::string file,
                           models_.Export(rpc.caller(), request->model()));
          return rpc.WriteData<v1::ExportModelResponse>(*stream, file);
        });
  }

  grpc::Status ImportModel(grpc::ServerContext* context,
                           grpc::ServerReader<v1::ImportModelRequest>* stream,
                           v1::Model* response) override {
    return gate_.HandleStream({context, __func__}, kTrainRole, [&](Rpc& rpc) {
      v1::ImportModelRequest request;
      ASSIGN_OR_RETURN(bool more, rpc.Read(*stream, request));
      const std::string name = request.name();
      std::string file;
      const absl::Cleanup release = [&] { held_ -= std::ssize(file); };
      while (more) {
        file += request.data();
        RETURN_IF_ERROR(Hold(std::ssize(request.data())));
        if (file.size() > kMaxModelBytes + kMaxNameBytes) {
          return kResourceExhausted(
              "MODEL_TOO_LARGE", "a model may have {} bytes", kMaxModelBytes);
        }
        ASSIGN_OR_RETURN(more, rpc.Read(*stream, request));
      }
      ASSIGN_OR_RETURN(*response, models_.Import(rpc.caller(), name, file));
      rpc.Note(fmt::format("{}@{}", response->name(), response->version()));
      return absl::OkStatus();
    });
  }

  grpc::Status SaveModelSet(grpc::ServerContext* context,
                            const v1::SaveModelSetRequest* request,
                            v1::ModelSet* response) override {
    return gate_.Answer({context, __func__, request}, kTrainRole, response,
                        [&](Rpc& rpc) {
                          rpc.Note(request->set().name());
                          return sets_.Save(rpc.caller(), request->set());
                        });
  }

  grpc::Status ListModelSets(grpc::ServerContext* context,
                             const v1::ListModelSetsRequest* request,
                             v1::ListModelSetsResponse* response) override {
    return gate_.Answer(
        {context, __func__, request}, kAnnotateRole, response,
        [&](Rpc& rpc) { return sets_.List(rpc.caller(), *request); });
  }

  grpc::Status DeleteModelSet(grpc::ServerContext* context,
                              const v1::DeleteModelSetRequest* request,
                              google::protobuf::Empty* /*response*/) override {
    return gate_.Handle({context, __func__, request}, kTrainRole,
                        [&](Rpc& rpc) {
                          rpc.Note(request->name());
                          return sets_.Delete(rpc.caller(), request->name());
                        });
  }

 private:
  // Counts memory that a model in transit takes, even if it then fails.
  absl::Status Hold(int64_t bytes) {
    const int64_t held = held_ += bytes;
    if (held <= 2 * kMaxModelBytes) return absl::OkStatus();
    return kResourceExhausted("TOO_MANY_TRANSFERS",
                              "other large models are being imported or "
                              "exported; try again later");
  }

  Gate& gate_;
  ModelRegistry& models_;
  ModelSets& sets_;
  std::atomic<int64_t> held_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> NewModelService(Gate& gate, Backend& backend) {
  return std::make_unique<ModelService>(gate, backend.models, backend.sets);
}

}  // namespace celltaxa
