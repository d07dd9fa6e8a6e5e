// Turns kernels into one module for the host, line by line, and runs it with lli. Address spaces
// go, and the GPU's intrinsics become calls of host_runtime.cpp.
#include "inputs.h"
#include "products.h"
#include "support/error.h"
#include "support/file.h"
#include "trial.h"

#include <algorithm>
#include <bit>
#include <map>

namespace swell::fuzz {
namespace {

struct StandIn {
  std::string_view intrinsic; ///< How its name starts, after "llvm.amdgcn.".
  std::string_view function;
  bool waits = true;
};
constexpr StandIn kStandIns[] = {{"workitem.id.x", "host_workitem", false},
                                 {"workgroup.id.x", "host_workgroup", false},
                                 {"wavefrontsize", "host_wavefrontsize", false},
                                 {"mbcnt.lo", "host_mbcnt_lo", false},
                                 {"mbcnt.hi", "host_mbcnt_hi", false},
                                 {"make.buffer.rsrc", "host_buffer", false},
                                 {"set.inactive", "host_set_inactive", false},
                                 {"strict.wwm", "host_wwm", false},
                                 {"s.barrier", "host_barrier"},
                                 {"ballot", "host_ballot"},
                                 {"readfirstlane", "host_readfirstlane"},
                                 {"readlane", "host_readlane"},
                                 {"ds.bpermute", "host_bpermute"},
                                 {"ds.swizzle", "host_swizzle"},
                                 {"update.dpp", "host_dpp"}};

/// Replaces each stretch that starts with `first` and runs to the next `last`.
void replaceSpans(std::string& line, std::string_view first, std::string_view last,
                  std::string_view with) {
  for (size_t at = 0; (at = line.find(first, at)) != std::string::npos; at += with.size())
    line.replace(at, line.find(last, at + first.size()) + last.size() - at, with);
}

class HostTranslator {
public:
  HostTranslator(std::string& out, size_t index, const Subtarget& target)
      : out_(out), prefix_(fmt::format("p{}.", index)), products_(productsOf(target)) {}

  void translate(std::string_view program) {
    for (const Product& product : products_)
      if (program.find(product.name) != program.npos)
        defineProduct(product);
    while (!program.empty()) {
      std::string_view line = program.substr(0, program.find('\n'));
      program.remove_prefix(std::min(line.size() + 1, program.size()));
      line = line.substr(0, line.find(';'));
      auto starts = [&](std::string_view word) { return line.starts_with(word); };
      bool isHint = line.find("@llvm.amdgcn.sched.") != line.npos ||
                    line.find("@llvm.amdgcn.iglp.") != line.npos ||
                    line.find("@llvm.lifetime.") != line.npos;
      if (!isHint && std::ranges::none_of(kDropped, starts))
        translateLine(std::string(line));
    }
  }

private:
  static constexpr std::string_view kDropped[] = {"declare",     "attributes", "target",
                                                  "source_file", "  fence",    "!"};

  /// Hands the operands over in memory, whatever their types.
  void defineProduct(const Product& product) {
    out_ += fmt::format(R"(define {2} @{0}(i32 %site, {3}{1} %a, {3}{1} %b, {2} %c{4}) {{
  %pa = alloca {1}
  %pb = alloca {1}
  %pc = alloca {2}
  store {1} %a, ptr %pa
  store {1} %b, ptr %pb
  store {2} %c, ptr %pc
  call void @host_product(i32 %site, i32 {5}, ptr %pa, ptr %pb, ptr %pc)
  %d = load {2}, ptr %pc
  ret {2} %d
}}
)",
                        prefix_ + std::string(product.name), product.factor.text(),
                        product.accumulator.text(), product.hasSignFlags() ? "i1, " : "",
                        product.isMfma()         ? ", i32, i32, i32"
                        : product.hasSignFlags() ? ", i1"
                                                 : "",
                        std::bit_cast<int32_t>(product.layout));
  }

  void translateLine(std::string line) {
    ++site_;
    replaceSpans(line, ", addrspace(", ")", "");
    replaceSpans(line, " addrspace(", ")", "");
    replaceSpans(line, "addrspacecast", "", "bitcast");
    replaceSpans(line, " syncscope(", ")", "");
    replaceSpans(line, "%struct.", "", "%" + prefix_);
    replaceSpans(line, "amdgpu_kernel ", "", "");
    replaceSpans(line, "denormal-fp-math", "", "ignored");
    line.erase(std::min(line.find(", !"), line.size()));
    if (size_t group = line.find(" #"); group != std::string::npos)
      line.erase(group, line.find(' ', group + 1) - group);
    for (size_t at = 0; (at = line.find('@', at)) != std::string::npos; ++at)
      if (line.compare(at, 6, "@llvm.") != 0)
        line.insert(at + 1, prefix_);
    replaceSpans(line, " asm ", "\"(", " @host_assembly(");
    if (size_t at = line.find(kIntrinsic); at != std::string::npos)
      callStandIn(line, at);
    if (line.starts_with("define"))
      labels_.clear();
    else if (!line.empty() && line[0] != ' ' && line.find(':') != std::string::npos)
      labels_[line.substr(0, line.find(':'))] = site_;
    else if (closesLoopWithSite(line))
      out_ += fmt::format("  call void @host_barrier(i32 {})\n", site_);
    out_ += line;
    out_ += '\n';
  }

  void callStandIn(std::string& line, size_t at) {
    size_t end = line.find('(', at) + 1;
    for (const Product& product : products_) {
      if (line.compare(at + kIntrinsic.size(), product.name.size(), product.name) != 0)
        continue;
      line.replace(at, end - at, fmt::format("@{}{}(i32 {}, ", prefix_, product.name, site_));
      lastWait_ = site_;
      return;
    }
    for (const StandIn& standIn : kStandIns) {
      if (!std::string_view(line).substr(at + kIntrinsic.size()).starts_with(standIn.intrinsic))
        continue;
      line.replace(
          at, end - at,
          fmt::format("@{}(i32 {}{}", standIn.function, site_, line[end] == ')' ? "" : ", "));
      lastWait_ = standIn.waits ? site_ : lastWait_;
      return;
    }
  }

  /// Lanes must finish an iteration before any of them starts the next.
  bool closesLoopWithSite(std::string_view line) const {
    constexpr std::string_view kLabel = "label %";
    for (size_t at = 0; line.starts_with("  br ") && (at = line.find(kLabel, at)) != line.npos;) {
      at += kLabel.size();
      auto target = labels_.find(line.substr(at, line.find_first_of(", ", at) - at));
      if (target != labels_.end() && target->second < lastWait_)
        return true;
    }
    return false;
  }

  static constexpr std::string_view kIntrinsic = "@llvm.amdgcn.";
  std::string& out_;
  std::string prefix_;
  std::vector<Product> products_;
  std::map<std::string, uint32_t, std::less<>> labels_;
  uint32_t site_ = 0;
  uint32_t lastWait_ = 0;
};

std::string hostModule(std::span<const Trial> trials) {
  std::string module = "declare void @host_launch()\ndeclare void @host_assembly()\n"
                       "declare void @host_product()\n";
  for (const StandIn& standIn : kStandIns)
    module += fmt::format("declare void @{}()\n", standIn.function);
  std::string launches;
  for (size_t index = 0; index < trials.size(); ++index) {
    const Trial& trial = trials[index];
    HostTranslator(module, index, trial.target).translate(trial.program);
    launches +=
        fmt::format("  call void @host_launch(ptr @p{}.test, i64 {}, i32 {}, i32 {}, i32 {})\n",
                    index, trial.seed, trial.groups, trial.block, trial.target.waveSize());
  }
  return module + "define i32 @main() {\n" + launches + "  ret i32 0\n}\n";
}

} // namespace

std::vector<std::string> runOnHost(std::span<const Trial> trials, const std::string& folder,
                                   bool combines) {
  writeFile(folder + "/host.ll", hostModule(trials));
  // AVX-512 is where the host's back end is least tried on odd vectors. The instructions that
  // convert to bfloat flush denormals.
  std::string command = fmt::format(
      "cd '{}' && ulimit -t {} && (lli-22 -jit-kind=mcjit -O0 {} -mattr=-avx512f,-avxneconvert "
      "--dlopen='{}' host.ll >host.out) 2>host.err",
      folder, 2 + trials.size() / 2, combines ? "" : "-combiner-disabled", SWELL_HOST_RUNTIME);
  if (std::system(command.c_str()) != 0) {
    if (trials.size() == 1)
      return {""};
    std::vector<std::string> results = runOnHost(trials.first(trials.size() / 2), folder, combines);
    for (std::string& result : runOnHost(trials.subspan(trials.size() / 2), folder, combines))
      results.push_back(std::move(result));
    return results;
  }
  std::string all = readFile(folder + "/host.out");
  std::vector<std::string> results;
  for (size_t at = 0; const Trial& trial : trials) {
    results.push_back(all.substr(at, trial.groups * trial.block * kOutputBytes + kCounterBytes));
    at += results.back().size();
  }
  return results;
}

} // namespace swell::fuzz
