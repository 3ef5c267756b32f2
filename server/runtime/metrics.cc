#include "server/runtime/metrics.h"

#include <exception>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace celltaxa {

struct Metrics::Families : prometheus::Collectable {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& AddCounters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  prometheus::Histogram& AddTimes(const std::string& name,
                                  const std::string& help) {
    return prometheus::BuildHistogram()
        .Name(name)
        .Help(help)
        .Register(registry)
        .Add({}, std::vector<double>{1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1,
                                     3, 10, 60});
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const std::lock_guard lock(mutex);
    for (const auto& [gauge, read] : gauges) gauge->Set(read());
    return registry.Collect();
  }

  prometheus::Registry registry;
  Counters& requests = AddCounters("celltaxa_requests_total",
                                   "Calls that ended, by method and code.");
  Counters& cells = AddCounters("celltaxa_cells_total",
                                "Cells labelled, by model and status.");
  Counters& jobs = AddCounters("celltaxa_jobs_total",
                               "Jobs that ran to an end, by kind and state.");
  Counters& lookups = AddCounters("celltaxa_cache_lookups_total",
                                  "Lookups of models and bindings, by result.");
  prometheus::Histogram& queued = AddTimes(
      "celltaxa_batch_queue_seconds", "Time that a batch waited for a core.");
  prometheus::Histogram& computing = AddTimes("celltaxa_batch_compute_seconds",
                                              "Time spent labelling a batch.");

  mutable std::mutex mutex;
  std::vector<std::pair<prometheus::Gauge*, std::function<double()>>> gauges;
  std::set<std::string> models;
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics() : families_(std::make_shared<Families>()) {}

Metrics::~Metrics() { StopServing(); }

absl::StatusOr<int> Metrics::Serve(const std::string& address) {
  try {
    families_->exposer = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return kUnavailable("CANNOT_LISTEN",
                        "cannot serve metrics on {}; is the port in use?",
                        address);
  }
  families_->exposer->RegisterCollectable(families_);
  return families_->exposer->GetListeningPorts().front();
}

void Metrics::StopServing() { families_->exposer.reset(); }

void Metrics::CountRequest(const std::string& method, absl::StatusCode code) {
  families_->requests
      .Add({{"method", method}, {"code", absl::StatusCodeToString(code)}})
      .Increment();
}

void Metrics::CountCells(const std::string& model, const std::string& status,
                         int64_t cells) {
  constexpr int kMaxModelLabels = 100;
  const std::lock_guard lock(families_->mutex);
  std::set<std::string>& models = families_->models;
  if (models.size() < kMaxModelLabels) models.insert(model);
  // No model can have this name.
  const std::string label = models.contains(model) ? model : "@other";
  families_->cells.Add({{"model", label}, {"status", status}})
      .Increment(static_cast<double>(cells));
}

void Metrics::TimeBatch(absl::Duration queued, absl::Duration computing) {
  families_->queued.Observe(absl::ToDoubleSeconds(queued));
  families_->computing.Observe(absl::ToDoubleSeconds(computing));
}

void Metrics::CountJob(const std::string& kind, const std::string& state) {
  families_->jobs.Add({{"kind", kind}, {"state", state}}).Increment();
}

void Metrics::CountCacheLookup(bool hit) {
  families_->lookups.Add({{"result", hit ? "hit" : "miss"}}).Increment();
}

void Metrics::AddGauge(const std::string& name, const std::string& help,
                       std::function<double()> read) {
  const std::lock_guard lock(families_->mutex);
  auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(
      families_->registry);
  families_->gauges.emplace_back(&family.Add({}), std::move(read));
}

}  // namespace celltaxa
