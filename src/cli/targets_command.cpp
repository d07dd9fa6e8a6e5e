// `swell targets`: lists the processors and their features.
#include "cli/commands.h"
#include "target/processor.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace swell {

void addTargetsCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("targets", "List the processors and their features");
  command.footer("Example: swell targets | grep -A1 gfx1100");
  command.callback([] {
    for (const Processor& processor : processors()) {
      Subtarget target(processor);
      fmt::print("{}{}{}: wave{}, {} VGPRs for each lane of a SIMD, {} KiB of LDS\n ",
                 processor.name, processor.otherNames.empty() ? "" : " ", processor.otherNames,
                 target.waveSize(), processor.vgprsPerSimd, processor.ldsBytes / 1024);
      for (unsigned i = 0; i < static_cast<unsigned>(Feature::Count); ++i)
        if (target.has(static_cast<Feature>(i)))
          fmt::print(" {}", featureName(static_cast<Feature>(i)));
      fmt::print("\n");
    }
  });
}

} // namespace swell
