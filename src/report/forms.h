// The three forms of a report: text for a terminal, JSON, and a page. Whatever the input holds,
// each is well formed and shows its names as text.
#pragma once

#include "report/report.h"

namespace swell::report {

/// Unless it `showsAll`, it leaves out unused functions, and all but the costliest remarks.
std::string toText(const Report& report, bool showsAll);

/// docs/report.schema.json describes it.
std::string toJson(const Report& report);

/// The control-flow graphs, for Graphviz's `dot -Tplain`. They hold nothing but numbers.
std::string toDot(const Report& report);

/// `layout` is what dot made of the graphs. Without it the page does not draw them.
std::string toPage(const Report& report, std::string_view layout);

/// The page's data: the JSON, with the code, the IR and the source.
std::string toPageJson(const Report& report, std::string_view layout);

} // namespace swell::report
