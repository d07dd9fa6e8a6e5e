// Runs Graphviz's `dot`, which lays out the control-flow graphs of a report's page.
#pragma once

#include <string>
#include <string_view>

namespace swell {

/// What `dot -Tplain` prints for these graphs. Throws Error if it cannot be run, or fails.
std::string layOutGraphs(std::string_view graphs);

} // namespace swell
