// `swell compile --verify-each`: two compiles give the objects that the pass verifier needs, a
// third shows it the module with no optimisation, and it watches the last.
#include "cli/compilation.h"
#include "diff/pass_verifier.h"

#include <utility>

namespace swell {

std::string compileVerifying(const std::string& path, std::string_view text,
                             CompileOptions options) {
  options.passes.verify = true;
  CompileOptions quiet = options;
  quiet.output = OutputKind::Loadable;
  quiet.printBefore.clear();
  quiet.printAfter.clear();
  quiet.timePasses = false;
  const std::string finished = compileSource(path, text, quiet);
  quiet.read.optimizationLevel = 0;
  const std::string plain = compileSource(path, text, quiet);
  std::optional<diff::PassVerifier> verifier;
  try {
    verifier.emplace(finished, plain,
                     options.contractsAll ? diff::Freedom::Contraction : diff::Freedoms());
  } catch (const Error& error) {
    fmt::print(stderr, "no kernel is run: {}\n", error.what());
    return compileSource(path, text, options);
  }
  if (options.read.optimizationLevel > 0 && !options.isMir) {
    bool isFirst = true;
    quiet.afterPass = [&](std::string_view, const Function& function) {
      if (std::exchange(isFirst, false))
        verifier->beforeOptimizer(function.module);
    };
    compileSource(path, text, quiet);
  }
  options.afterPass = [&](std::string_view pass, const Function& function) {
    verifier->after(pass, function);
  };
  std::string result = compileSource(path, text, options);
  fmt::print(stderr, "{}", verifier->finish());
  return result;
}

} // namespace swell
