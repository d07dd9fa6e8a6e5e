// The `swell` program. Exit status: 0 done, 1 the input is wrong, 2 wrong usage.
#include "cli/commands.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app("An AMD GPU code generator and emulator", "swell");
  app.require_subcommand(1);
  swell::addRunCommand(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const swell::Error& error) {
    fmt::print(stderr, "swell: error: {}\n", error.what());
    return 1;
  }
  return 0;
}
