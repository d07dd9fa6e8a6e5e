// The subcommands of `swell`. Each adds its options, and a callback that throws Error on failure.
#pragma once

namespace CLI {
class App;
}

namespace swell {

void addRunCommand(CLI::App& app);

} // namespace swell
