#include "src/cuda/graphs.hpp"

#include "src/backend/process.hpp"
#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

class graph final : public graph_state {
public:
  graph(context_table& contexts, const context& home, CUgraph_st* captured,
        std::shared_ptr<graph_holdings> holdings)
      : contexts_(contexts), home_(home), holdings_(std::move(holdings)) {
    if (holdings_->must_outlast_launches())
      hand_to_driver(holdings_, captured);
    check(driver.cuGraphInstantiateWithFlags(&handle_, captured, 0), "prepare a graph");
  }
  ~graph() override {
    if (is_exiting() || !home_.is_alive())
      return;
    const relaxed_capture relaxed;
    driver.cuGraphExecDestroy(handle_);
  }

  void launch(stream_ref on) const override {
    constexpr char action[] = "launch a graph";
    const context_scope where(contexts_, on);
    if (!home_.is_alive())
      refuse("cannot ", action, " that was captured before its GPU was reset");
    if (&where->gpu != &home_.gpu)
      refuse("cannot ", action, " of GPU ", home_.gpu.ordinal, " on a stream of GPU ",
             where->gpu.ordinal);
    where->captures.admit_launch(on);
    check(driver.cuGraphLaunch(handle_, on.native_handle()), action);
  }
  CUgraphExec_st* handle() const noexcept override { return handle_; }

private:
  context_table& contexts_;
  const context& home_;
  std::shared_ptr<graph_holdings> holdings_;
  CUgraphExec_st* handle_ = nullptr;
};

class capture final : public recorder {
public:
  capture(context_table& contexts, context& home, stream_ref on)
      : recorder(on), contexts_(contexts), home_(home) {
    // Other threads' allocations cannot do this until the capture has ended.
    home_.retired.fence_if_due();
    holdings_ = home_.captures.begin(on);
  }
  ~capture() override {
    if (!has_ended_)
      home_.captures.end(stream, captured_);
    if (captured_)
      driver.cuGraphDestroy(captured_);
  }

  std::unique_ptr<graph_state> finish() override {
    const context_scope where(contexts_, home_.handle);
    has_ended_ = true;
    check(home_.captures.end(stream, captured_), "capture a graph");
    const relaxed_capture relaxed;
    return std::make_unique<graph>(contexts_, home_, captured_, std::move(holdings_));
  }

private:
  context_table& contexts_;
  context& home_;
  std::shared_ptr<graph_holdings> holdings_;
  CUgraph_st* captured_ = nullptr;
  bool has_ended_ = false;
};

} // namespace

std::unique_ptr<recorder> begin_capture(context_table& contexts, stream_ref on) {
  constexpr std::uintptr_t legacy_default = 1;
  if (reinterpret_cast<std::uintptr_t>(on.native_handle()) <= legacy_default)
    refuse("kiln::capture needs a stream of its own, since CUDA cannot capture the default one");
  const context_scope where(contexts, on);
  if (!recorder::of_this_thread() && where->captures.admit(on, "begin a capture"))
    refuse("kiln::capture cannot use a stream that is being captured already");
  return std::make_unique<capture>(contexts, *where, on);
}

} // namespace kiln::runtime::cuda
